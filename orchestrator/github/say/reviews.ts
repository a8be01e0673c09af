import type { Core } from "../../../core/core.ts";
import type { Database, Row } from "../../../core/database/client.ts";
import { splitName } from "../../../core/github/client.ts";
import { isFinal, statusOf } from "../../../core/github/errors.ts";
import { exactBlock, literal, marker, postable, safeMarkdown } from "../../../core/github/markdown.ts";
import { remarksOf } from "../../../core/tasks/remarks.ts";
import type { LineComment } from "../../../protocol/remarks.ts";

const MAX_REMARK_LENGTH = 10_000;
const MAX_SUMMARY_LENGTH = 30_000;

async function openRun({ db, github }: Core, id: number) {
  const run = await db.run.findUniqueOrThrow({
    where: { id },
    include: { selected: true, task: { include: { repository: true } } },
  });
  const { name } = run.task.repository;
  return { ...run, where: splitName(name), connect: () => github.client(name, "converse") };
}

/** Posts the agent's findings as one review, which neither approves nor blocks. */
export async function sendReview(core: Core, runId: number, isRepeat: boolean): Promise<void> {
  const { task, selected, startCommit, where, connect } = await openRun(core, runId);
  if (!task.thread || !selected || !startCommit) return;
  const remarks = remarksOf(selected);
  const client = await connect();
  const pull = { ...where, pull_number: task.thread };
  const key = `review-${task.id}-${runId}`;
  if (
    isRepeat &&
    (await client.paginate(client.pulls.listReviews, { ...pull, per_page: 100 })).some(({ body }) =>
      body.includes(marker(key)),
    )
  )
    return;

  const summary = safeMarkdown(selected.summary, MAX_SUMMARY_LENGTH);
  const comments = remarks.comments.map((comment) => ({
    path: comment.path,
    line: comment.line,
    side: "RIGHT",
    ...(comment.start_line &&
      comment.start_line < comment.line && { start_line: comment.start_line, start_side: "RIGHT" }),
    body: postable(findingText(comment), key),
  }));
  try {
    await client.pulls.createReview({
      ...pull,
      event: "COMMENT",
      commit_id: startCommit,
      body: postable(summary, key),
      comments,
    });
  } catch (error) {
    if (statusOf(error) !== 422) throw error;
    // One line that GitHub does not find in its diff fails the whole review, and so does a force-push.
    const findings = remarks.comments.map(
      (comment) => `**${literal(comment.path)}, line ${comment.line}**\n\n${findingText(comment)}`,
    );
    await client.pulls.createReview({
      ...pull,
      event: "COMMENT",
      body: postable([summary, ...findings].join("\n\n"), key),
    });
  }
}

function findingText({ body, suggestion }: LineComment): string {
  const text = safeMarkdown(body, MAX_REMARK_LENGTH);
  const fits = typeof suggestion === "string" && suggestion.length <= MAX_REMARK_LENGTH;
  return fits ? `${text}\n\n${exactBlock(suggestion, "suggestion")}` : text;
}

/** Answers each review thread that the run was asked about. */
export async function sendReplies(core: Core, runId: number, isRepeat: boolean): Promise<void> {
  const { task, selected, where, connect } = await openRun(core, runId);
  if (!selected) return;
  const { results, since } = await resultsSinceLastAnswer(core.db, selected);
  const replies = results.flatMap((result) => remarksOf(result).replies);
  const read = { taskId: task.id, id: { gt: since, lte: selected.readUpTo }, lineThreads: { isEmpty: false } };
  const threads = new Set((await core.db.message.findMany({ where: read })).flatMap(({ lineThreads }) => lineThreads));
  if (!threads.size) return;

  const client = await connect();
  const key = `reply-${task.id}-${runId}`;
  const summary = safeMarkdown(selected.summary, threads.size === 1 ? MAX_REMARK_LENGTH : 500);
  const pushed = results.some(({ changed }) => changed) && task.pushedHead ? `See ${task.pushedHead}.` : "";
  for (const thread of threads) {
    try {
      const { data: first } = await client.pulls.getReviewComment({ ...where, comment_id: Number(thread) });
      const pull = { ...where, pull_number: Number(first.pull_request_url.split("/").at(-1)) };
      const existing = isRepeat
        ? await client.paginate(client.pulls.listReviewComments, { ...pull, per_page: 100 })
        : [];
      if (existing.some(({ in_reply_to_id, body }) => in_reply_to_id === first.id && body.includes(marker(key))))
        continue;

      const own = replies.findLast((reply) => String(reply.thread) === thread);
      const body = [own ? safeMarkdown(own.body, MAX_REMARK_LENGTH) : summary, pushed].filter(Boolean).join("\n\n");
      await client.pulls.createReplyForReviewComment({ ...pull, comment_id: first.id, body: postable(body, key) });
    } catch (error) {
      // A thread that was deleted must not cost the others their answers.
      if (!isFinal(error)) throw error;
    }
  }
}

/** Runs that were stopped or had to wait have read requests too, and answered none. Oldest first. */
async function resultsSinceLastAnswer(
  db: Database,
  last: Row.Result,
): Promise<{ results: Row.Result[]; since: number }> {
  const results = [last];
  for (let { attemptId } = last; ; ) {
    const { parent } = await db.run.findFirstOrThrow({
      where: { attempts: { some: { id: attemptId } } },
      include: { parent: { include: { attempt: { include: { run: true } } } } },
    });
    if (!parent || parent.attempt.run.completed) return { results, since: parent?.readUpTo ?? 0 };
    results.unshift(parent);
    ({ attemptId } = parent);
  }
}
