// What Drydock takes from GitHub's records. Webhooks and the REST API give them in the same shape.
import { z } from "zod";
import type { Core } from "../../../core/core.ts";
import { addErrand } from "../../../core/errands.ts";
import { isOurs } from "../../../core/github/markdown.ts";
import { sha256 } from "../../../core/secrets.ts";
import { mayHoldRequest } from "../requests/mention.ts";

const Text = z
  .string()
  .nullish()
  .transform((text) => text ?? "");

/** GitHub gives null for an account that was deleted. */
export const Person = z
  .object({ login: z.string(), id: z.number().optional(), type: z.string().default("User") })
  .nullish()
  .transform((person) => person ?? { login: "ghost", type: "Ghost" });
export type Person = z.infer<typeof Person>;

const Post = z.object({
  id: z.number(),
  user: Person,
  body: Text,
  html_url: Text,
  created_at: z.string().optional(),
  updated_at: z.string().optional(),
});
export type Post = z.infer<typeof Post>;

export const Comment = Post;

export const Issue = Post.extend({
  number: z.int(),
  title: z.string(),
  state: z.string().default("open"),
  labels: z.array(z.object({ name: z.string() })).default([]),
  pull_request: z.object({ merged_at: z.string().nullish() }).optional(),
});
export type Issue = z.infer<typeof Issue>;

export const Review = Post.extend({ node_id: Text, state: Text, submitted_at: z.string().nullish() });
export type Review = z.infer<typeof Review>;

export const LineComment = Post.extend({
  pull_request_review_id: z.number().nullish(),
  in_reply_to_id: z.number().nullish(),
  path: z.string(),
  line: z.number().nullish(),
  start_line: z.number().nullish(),
  original_line: z.number().nullish(),
  original_start_line: z.number().nullish(),
  diff_hunk: Text,
});
export type LineComment = z.infer<typeof LineComment>;

/** Something that a person did, and that may be a request. */
export type Trigger =
  | { kind: "issue"; issue: Post }
  | { kind: "label" }
  | { kind: "comment"; comment: Post }
  | { kind: "review"; review: Review }
  | { kind: "line_comment"; comment: LineComment }
  | { kind: "new_pull" };

export interface Mention {
  type: "mention";
  repositoryId: string;
  thread: number;
  trigger: Trigger;
  by: Person;
  at: string;
  /** The issue or pull request at that moment. Only a webhook has it. */
  frozen?: Issue;
  /** Likewise, the pull request's head. */
  headCommit?: string;
}

/** Some pull requests of Drydock's may have changed: closed, checked by CI, or put in conflict. */
export interface PullNews {
  type: "pull";
  repositoryId: string;
  number: number;
}

export type Signal = Mention | PullNews;

/** The same for every way in which one request can arrive. A review and its line comments are one request. */
export function requestKey({ trigger, thread, at }: Mention): string {
  switch (trigger.kind) {
    case "comment":
      return `comment-${trigger.comment.id}`;
    case "review":
      return `review-${trigger.review.id}`;
    case "line_comment":
      return trigger.comment.pull_request_review_id
        ? `review-${trigger.comment.pull_request_review_id}`
        : `line-${trigger.comment.id}`;
    case "label":
      return `label-${thread}-${at}`;
    default:
      return `${trigger.kind}-${thread}`;
  }
}

export function postOf(trigger: Trigger): Post | undefined {
  if (trigger.kind === "issue") return trigger.issue;
  return "comment" in trigger ? trigger.comment : "review" in trigger ? trigger.review : undefined;
}

/** Stores a signal in the inbox, unless a glance shows that it is no request. Reading it properly comes later. */
export async function hear({ db, config }: Core, signal: Signal): Promise<void> {
  if (signal.type === "pull") return addErrand(db, "inbox", JSON.stringify(signal), signal, { priority: 2 });

  const body = postOf(signal.trigger)?.body;
  if (signal.by.type === "Bot" && signal.trigger.kind !== "new_pull") return;
  if (body !== undefined && (isOurs(body) || !mayHoldRequest(body, config.mention))) return;
  await addErrand(db, "inbox", `${signal.repositoryId} ${requestKey(signal)} ${sha256(body ?? "")}`, signal);
}

/** Has each open pull request that fits looked at. */
export async function hearOfPulls(
  core: Core,
  repositoryId: string,
  where: { pullNumber?: number; pushedHead?: string },
): Promise<void> {
  const pullState = where.pullNumber ? undefined : "open";
  const tasks = await core.db.task.findMany({
    where: { repositoryId, pullState, ...where },
    select: { pullNumber: true },
  });
  for (const number of new Set(tasks.map(({ pullNumber }) => pullNumber))) {
    if (number) await hear(core, { type: "pull", repositoryId, number });
  }
}
