import { z } from "zod";
import type { Subject } from "../../../core/github/outbox.ts";
import { Issue, LineComment, type Mention, type Post, postOf, Review } from "../hear/signals.ts";
import { type Command, commandOf, findRequest } from "./mention.ts";
import { type Pull, Refusal, type Scene } from "./scene.ts";

/** A request in full: what was said, where, and how things stood then. */
export interface Ask {
  mention: Mention;
  command: Command;
  /** The words after the mention. Empty for a label. */
  words: string;
  issue: Issue;
  pull: Pull | undefined;
  /** The comment, or the review's own text. */
  post: Post | undefined;
  /** The line comments that are part of the request, and all that the pull request has. */
  lineComments: LineComment[];
  allLineComments: LineComment[];
  subject: Subject;
}

/** The words that make a trigger a request, or nothing if it is none. */
export function wordsOf({ trigger }: Mention, name: string): string | undefined {
  if (trigger.kind === "new_pull") return "review";
  const post = postOf(trigger);
  return post ? findRequest(post.body, name) : "";
}

export async function readAsk(scene: Scene, mention: Mention, words: string): Promise<Ask> {
  const { client, name } = scene;
  const { trigger, thread, frozen, headCommit } = mention;
  const issue = frozen ?? Issue.parse((await client.issues.get({ ...name, issue_number: thread })).data);
  const pull = issue.pull_request && (await scene.pull(thread));
  if (pull && headCommit) pull.head.sha = headCommit;

  const listed = pull
    ? await client.paginate(client.pulls.listReviewComments, { ...name, pull_number: thread, per_page: 100 })
    : [];
  const own = trigger.kind === "line_comment" ? [trigger.comment] : [];
  // The trigger's own copy is the one from that moment.
  const others = z
    .array(LineComment)
    .parse(listed)
    .filter(({ id }) => id !== own[0]?.id);
  const allLineComments = [...others, ...own].sort((a, b) => a.id - b.id);

  const reviewId = trigger.kind === "review" ? trigger.review.id : own[0]?.pull_request_review_id;
  const lineComments = reviewId
    ? allLineComments.filter((comment) => comment.pull_request_review_id === reviewId)
    : own;
  let post = trigger.kind === "issue" ? undefined : postOf(trigger);
  if (trigger.kind === "line_comment") {
    post = reviewId
      ? Review.parse((await client.pulls.getReview({ ...name, pull_number: thread, review_id: reviewId })).data)
      : undefined;
  }

  const command = commandOf(words);
  // With line comments, "review" is most likely a noun, and on an issue there is nothing to review.
  const isWork =
    (command === "review" && (!pull || lineComments.length > 0)) ||
    (trigger.kind === "issue" && command !== "triage" && command !== "help");
  return {
    mention,
    command: isWork ? "work" : command,
    words,
    issue,
    pull,
    post,
    lineComments,
    allLineComments,
    subject: subjectOf(mention),
  };
}

function subjectOf({ trigger, thread }: Mention): Subject {
  if (trigger.kind === "review") return { kind: "review", nodeId: trigger.review.node_id };
  return "comment" in trigger ? { kind: trigger.kind, id: trigger.comment.id } : { kind: "issue", id: thread };
}

const LAST_EDITS = `query ($owner: String!, $repo: String!, $number: Int!) {
  repository(owner: $owner, name: $repo) {
    issueOrPullRequest(number: $number) { ... on Comment { lastEditedAt } }
  }
}`;
const LastEdits = z.object({
  repository: z.object({ issueOrPullRequest: z.object({ lastEditedAt: z.string().nullable() }) }),
});

/** Polling sees an issue only as it is now. If an outsider has rewritten it since the request, nobody has approved that. */
export async function requireUnchanged(scene: Scene, { mention, issue }: Ask): Promise<void> {
  const { client, name } = scene;
  const isLater = (time: string | null | undefined): boolean => Date.parse(time ?? "") > Date.parse(mention.at);
  if (mention.frozen || !isLater(issue.updated_at) || (await scene.canWrite(issue.user))) return;

  const edits = LastEdits.parse(await client.graphql(LAST_EDITS, { ...name, number: issue.number }));
  const events = await client.paginate(client.issues.listEvents, {
    ...name,
    issue_number: issue.number,
    per_page: 100,
  });
  const isRewritten = events.some(
    ({ event, created_at }) => (event === "renamed" || event === "head_ref_force_pushed") && isLater(created_at),
  );
  if (isRewritten || isLater(edits.repository.issueOrPullRequest.lastEditedAt)) {
    throw new Refusal(
      "This was edited after you asked, so I have not started. Read it again, and ask again if it is still right.",
    );
  }
}
