import { z } from "zod";
import type { Core } from "../../../core/core.ts";
import type { Row } from "../../../core/database/client.ts";
import { adoptRepository } from "../../../core/tasks/repositories.ts";
import { findRequest, isLong, mayHoldRequest } from "../requests/mention.ts";
import {
  Comment,
  hear,
  hearOfPulls,
  Issue,
  LineComment,
  type Mention,
  Person,
  postOf,
  Review,
  type Trigger,
} from "./signals.ts";

export const WEBHOOK_EVENTS = [
  "issues",
  "issue_comment",
  "pull_request",
  "pull_request_review",
  "pull_request_review_comment",
  "check_run",
  "status",
  "push",
];

const Envelope = z.looseObject({
  action: z.string().default(""),
  repository: z.object({ id: z.number(), full_name: z.string(), clone_url: z.string() }),
  sender: Person,
  label: z.object({ name: z.string() }).optional(),
  changes: z.object({ body: z.object({ from: z.string().nullish() }).optional() }).nullish(),
});
type Envelope = z.infer<typeof Envelope>;

const Pull = Issue.extend({ draft: z.boolean().default(false), head: z.object({ sha: z.string() }) });

/** Stores what a delivery means, so that it is safe to answer it. Calls nothing outside. */
export async function hearWebhook(core: Core, event: string, body: unknown): Promise<void> {
  if (!WEBHOOK_EVENTS.includes(event)) return;
  const payload = Envelope.parse(body);
  // An admin chose this repository on GitHub, by installing the App or a webhook.
  const repository = await adoptRepository(core.db, payload.repository);

  const news = pullsConcerned(event, payload);
  if (news) await hearOfPulls(core, repository.id, news);
  const mention = repository.watchedSince && mentionIn(event, payload, repository, core.config);
  if (mention) await hear(core, mention);
}

function pullsConcerned(event: string, payload: Envelope): Parameters<typeof hearOfPulls>[2] | undefined {
  if (event === "push") return {};
  if (event === "status") return { pushedHead: z.string().parse(payload.sha) };
  if (event === "check_run" && payload.action === "completed") {
    return { pushedHead: z.object({ head_sha: z.string() }).parse(payload.check_run).head_sha };
  }
  const movesPull = event === "pull_request" && ["closed", "reopened", "synchronize"].includes(payload.action);
  return movesPull ? { pullNumber: Pull.parse(payload.pull_request).number } : undefined;
}

function mentionIn(
  event: string,
  payload: Envelope,
  repository: Row.Repository,
  config: Core["config"],
): Mention | undefined {
  const trigger = triggerOf(event, payload, repository, config.label);
  if (!trigger) return undefined;
  // An edit counts only if it adds the first mention.
  const before = payload.changes?.body;
  const isEdit = payload.action === "edited";
  const heldRequest = (text: string): boolean =>
    mayHoldRequest(text, config.mention) && (isLong(text) || findRequest(text, config.mention) !== undefined);
  if (isEdit && (!before || heldRequest(before.from ?? ""))) return undefined;

  const pull = payload.pull_request ? Pull.parse(payload.pull_request) : undefined;
  const frozen = pull ? { ...pull, pull_request: {} } : Issue.parse(payload.issue);
  const post = postOf(trigger);
  const at =
    (trigger.kind === "review" && !isEdit ? trigger.review.submitted_at : post?.updated_at) ?? frozen.updated_at;
  return {
    type: "mention",
    repositoryId: repository.id,
    thread: frozen.number,
    trigger,
    by: post && !isEdit ? post.user : payload.sender,
    at: at ?? new Date().toISOString(),
    frozen,
    headCommit: pull?.head.sha,
  };
}

function triggerOf(event: string, payload: Envelope, repository: Row.Repository, label: string): Trigger | undefined {
  switch (`${event} ${payload.action}`) {
    case "issues opened":
    case "issues edited":
      return { kind: "issue", issue: Comment.parse(payload.issue) };
    case "issues labeled":
    case "pull_request labeled":
      return payload.label?.name.toLowerCase() === label.toLowerCase() ? { kind: "label" } : undefined;
    case "issue_comment created":
    case "issue_comment edited":
      return { kind: "comment", comment: Comment.parse(payload.comment) };
    case "pull_request_review submitted":
    case "pull_request_review edited":
      return { kind: "review", review: Review.parse(payload.review) };
    case "pull_request_review_comment created":
    case "pull_request_review_comment edited":
      return { kind: "line_comment", comment: LineComment.parse(payload.comment) };
    case "pull_request opened":
    case "pull_request ready_for_review":
      return repository.reviewPulls && !Pull.parse(payload.pull_request).draft ? { kind: "new_pull" } : undefined;
    default:
      return undefined;
  }
}
