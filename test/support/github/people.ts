import type { z } from "zod";
import type { Changes, CommitOptions } from "../git.ts";
import { ALL_PERMISSIONS } from "./access.ts";
import type { Place } from "./anchors.ts";
import { followBranches } from "./branches.ts";
import { replyOf } from "./http.ts";
import type { Hub } from "./hub.ts";
import type { Comment, Pull, Repository, Review, ReviewComment, Thread } from "./records.ts";
import { apiRoutes, dispatch } from "./routes.ts";
import type { NewStatus } from "./statuses.ts";

type Numbered = { number: number };
type Text = { title?: string; body?: string | null };
type LineComment = z.input<typeof Place> & { body: string };
type ReviewFields = { body?: string; event?: "COMMENT" | "APPROVE" | "REQUEST_CHANGES"; comments?: LineComment[] };

/**
 * What someone can do on a repository's pages. Each action obeys the API's rules, but stays out of `requests`,
 * faults and rate limits. It resolves when its webhooks have been answered. A login like "name[bot]" is a bot.
 */
export function person(hub: Hub, repo: Repository, login: string) {
  const actor = { user: hub.user(login), permissions: ALL_PERMISSIONS };

  async function act<Result>(method: string, path: string, body?: object): Promise<Result> {
    const line = `${method} /repos/${repo.info.full_name}/${path}`;
    const url = new URL(`${repo.info.url}/${path}`);
    const reply = await replyOf(() => dispatch(apiRoutes, line, { hub, actor, url, body }));
    if (reply.status >= 400) throw new Error(`${login} cannot ${line}: ${reply.toError().message}`);
    await hub.webhooks.delivered();
    return reply.body as Result;
  }

  const headOf = ({ number }: Numbered) => repo.git.head(`refs/pull/${number}/head`);

  return {
    openIssue: (fields: Text & { labels?: string[] } = {}) =>
      act<Thread>("POST", "issues", { title: "A bug", ...fields }),
    editIssue: ({ number }: Numbered, fields: Text) => act<Thread>("PATCH", `issues/${number}`, fields),
    close: ({ number }: Numbered) => act<Thread>("PATCH", `issues/${number}`, { state: "closed" }),
    reopen: ({ number }: Numbered) => act<Thread>("PATCH", `issues/${number}`, { state: "open" }),
    label: ({ number }: Numbered, name: string) => act("POST", `issues/${number}/labels`, { labels: [name] }),
    unlabel: ({ number }: Numbered, name: string) =>
      act("DELETE", `issues/${number}/labels/${encodeURIComponent(name)}`),

    comment: ({ number }: Numbered, body: string) => act<Comment>("POST", `issues/${number}/comments`, { body }),
    deleteComment: ({ id }: Comment) => act("DELETE", `issues/comments/${id}`),
    editComment: <Kind extends Comment | ReviewComment>(comment: Kind, body: string) =>
      act<Kind>("PATCH", `${"path" in comment ? "pulls" : "issues"}/comments/${comment.id}`, { body }),

    /** `head` is a branch, or `owner:branch` for one in a fork. */
    openPull: (fields: Text & { head: string; base?: string; draft?: boolean }) =>
      act<Pull>("POST", "pulls", { title: "A change", base: repo.info.default_branch, ...fields }),
    review: ({ number }: Numbered, fields: ReviewFields) =>
      act<Review>("POST", `pulls/${number}/reviews`, { event: "COMMENT", ...fields }),
    lineComment: (pull: Numbered, fields: LineComment) =>
      act<ReviewComment>("POST", `pulls/${pull.number}/comments`, { commit_id: headOf(pull), ...fields }),
    reply: ({ id, in_reply_to_id = id, pull_request_url }: ReviewComment, body: string) =>
      act<ReviewComment>("POST", `pulls/${pull_request_url.split("/").at(-1)}/comments/${in_reply_to_id}/replies`, {
        body,
      }),
    merge: ({ number }: Numbered, merge_method: "merge" | "squash" = "merge") =>
      act<{ sha: string }>("PUT", `pulls/${number}/merge`, { merge_method }),

    setStatus: (ref: string, fields: z.input<typeof NewStatus>) =>
      act("POST", `statuses/${repo.git.head(ref)}`, fields),

    async push(changes: Changes, options: CommitOptions = {}): Promise<string> {
      const sha = repo.git.commit(changes, { author: login, ...options });
      followBranches(hub, repo, actor.user);
      await hub.webhooks.delivered();
      return sha;
    },
  };
}
