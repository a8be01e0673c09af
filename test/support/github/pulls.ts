import { z } from "zod";
import { reading, writing } from "./access.ts";
import { fetchHead } from "./branches.ts";
import { created, invalid, parse, type Routes, refusal } from "./http.ts";
import { paged, sorted } from "./lists.ts";
import { checkMergeable } from "./merging.ts";
import type { Pull, PullEnd, Repository } from "./records.ts";
import { announce, editThread, newThread, numbered, type Scene } from "./threads.ts";

const NewPull = z.object({
  title: z.string(),
  body: z.string().nullish(),
  head: z.string(),
  base: z.string(),
  draft: z.boolean().default(false),
});

export const DRAFTS_UNSUPPORTED = "Draft pull requests are not supported in this repository.";

export const pullRoutes: Routes = {
  "GET /repos/{owner}/{repo}/pulls": (call) => {
    const { state = "open", head, base, sort = "created" } = Object.fromEntries(call.url.searchParams);
    const pulls = reading(call, "pull_requests")
      .pulls.filter((pull) => state === "all" || pull.state === state)
      .filter((pull) => !base || pull.base.ref === base)
      // A `head` without its owner filters nothing.
      .filter((pull) => !head?.includes(":") || foldOwner(pull.head.label) === foldOwner(head));
    return paged(call, sorted(call, pulls, sort === "created" ? "desc" : "asc").map(inBrief));
  },

  // GitHub works out `mergeable` in the background, so the first look after a change gets null.
  "GET /repos/{owner}/{repo}/pulls/{number}": (call) => {
    const repo = reading(call, "pull_requests", "contents");
    const pull = numbered(call, repo.pulls);
    const answer = { ...pull };
    if (pull.state === "open" && pull.mergeable === null) checkMergeable(repo, pull);
    return answer;
  },

  "POST /repos/{owner}/{repo}/pulls": (call) => {
    const scene = writing(call, "pull_requests");
    const { repo } = scene;
    const { title, body, draft, ...names } = parse(NewPull, call.body);
    const thread = newThread(scene, "PR", title, body);
    const { head, base } = findEnds(scene, names);
    if (draft && !repo.allowsDrafts) throw refusal(422, DRAFTS_UNSUPPORTED);
    const pull: Pull = {
      ...thread,
      url: `${repo.info.url}/pulls/${thread.number}`,
      issue_url: `${repo.info.url}/issues/${thread.number}`,
      html_url: `${repo.info.html_url}/pull/${thread.number}`,
      head,
      base,
      draft,
      mergeable: null,
      mergeable_state: "unknown",
      merged: false,
      merged_at: null,
      merged_by: null,
      merge_commit_sha: null,
    };
    repo.pulls.push(pull);
    repo.git.git("update-ref", `refs/pull/${pull.number}/head`, head.sha);
    announce(scene, pull, "opened");
    return created(pull);
  },

  "PATCH /repos/{owner}/{repo}/pulls/{number}": (call) => {
    const scene = writing(call, "pull_requests");
    const pull = numbered(call, scene.repo.pulls);
    editThread(scene, pull, call.body);
    return pull;
  },
};

/** Lists leave these out, so only `merged_at` tells a merged pull request from a closed one. */
function inBrief({ mergeable, mergeable_state, merged, merged_by, comments, ...brief }: Pull) {
  return brief;
}

/** In `owner:branch`, only the owner is case-insensitive. */
function foldOwner(label: string): string {
  return label.replace(/^[^:]*/, (owner) => owner.toLowerCase());
}

function findEnds({ hub, repo }: Scene, names: { head: string; base: string }) {
  const [, owner = repo.info.owner.login, branch = ""] = /^(?:([^:]+):)?(.*)$/.exec(names.head) ?? [];
  const source = hub.repository(`${owner}/${repo.info.name}`);
  const base = endAt("base", repo, names.base);
  const head = endAt("head", source === repo || source?.parent === repo ? source : undefined, branch);
  if (
    repo.pulls.some((pull) => pull.state === "open" && pull.head.label === head.label && pull.base.ref === base.ref)
  ) {
    throw invalid("PullRequest", { message: `A pull request already exists for ${head.label}.` });
  }
  fetchHead(hub, repo, head);
  if (repo.git.git("rev-list", "--count", `${base.sha}..${head.sha}`) === "0") {
    throw invalid("PullRequest", { message: `No commits between ${base.ref} and ${head.ref}` });
  }
  return { head, base };
}

function endAt(field: "head" | "base", repo: Repository | undefined, ref: string): PullEnd {
  const sha = repo?.git.branches().get(ref);
  if (!repo || !sha) throw invalid("PullRequest", { field, code: "invalid" });
  return { label: `${repo.info.owner.login}:${ref}`, ref, sha, user: repo.info.owner, repo: repo.info };
}
