import { text } from "node:stream/consumers";
import { sharedUrl } from "../../../core/config.ts";
import type { Core } from "../../../core/core.ts";
import { splitName } from "../../../core/github/client.ts";
import { statusOf } from "../../../core/github/errors.ts";
import { postable } from "../../../core/github/markdown.ts";
import { sha256 } from "../../../core/secrets.ts";
import { readArtifact } from "../../../core/tasks/artifacts.ts";
import { postComment } from "./comments.ts";
import { MAX_PATCH_BYTES, reportText } from "./report-text.ts";
import { sendReview } from "./reviews.ts";

/** Makes a status comment say how its task stands now, however many changes came since the last time. */
export async function sendReport(core: Core, id: number, isRepeat: boolean): Promise<void> {
  const { db, config, github } = core;
  const { task, ...report } = await db.report.findUniqueOrThrow({
    where: { id },
    include: { task: { include: { repository: true, result: true } } },
  });
  // One that gave way to a newer comment keeps its last words.
  if (report.closed && !report.runId && report.commentId) return;
  const run = await db.run.findFirstOrThrow({
    where: { taskId: task.id, id: report.runId ?? undefined },
    orderBy: { id: "desc" },
    include: { selected: true, parent: true },
  });
  const shown = run.mode === "triage" && run.selected?.commit ? run.selected.id : undefined;
  const patch = shown ? await text(readArtifact(db, shown, "patch", { offset: 0, length: MAX_PATCH_BYTES })) : "";
  const body = reportText({
    task: report.runId ? { ...task, status: "completed" } : task,
    run,
    thread: report.thread,
    patch,
    mention: config.mention,
    taskUrl: sharedUrl(config, `/tasks/${task.id}`),
  });
  if (sha256(body) === report.postedAs) return;

  // Before the comment says that it is there.
  if (run.mode === "review" && report.runId) await sendReview(core, run.id, isRepeat);
  const repository = task.repository.name;
  const client = await github.client(repository, "converse");
  const key = `status-${task.id}-${id}`;
  let { commentId } = report;
  if (commentId) {
    await client.issues
      .updateComment({ ...splitName(repository), comment_id: Number(commentId), body: postable(body, key) })
      .catch((error: unknown) => {
        // Someone has deleted it.
        if (statusOf(error) !== 404) throw error;
        commentId = null;
      });
  }
  commentId ??= String(await postComment(client, { repository, thread: report.thread, key, body }, isRepeat));
  await db.report.update({ where: { id }, data: { commentId, postedAs: sha256(body) } });
}
