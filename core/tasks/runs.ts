import { type Ending, type Image, isAtRest, Status } from "../../protocol/task.ts";
import { isSilentHeartbeat } from "../automations/heartbeat.ts";
import type { Row } from "../database/client.ts";
import { storable } from "../text.ts";
import type { Cause, TaskChange } from "./change.ts";
import { storeImages } from "./images.ts";
import { isChosen, needsAgent } from "./modes.ts";
import { rank } from "./ranking.ts";
import { packagesWanted } from "./remarks.ts";
import { closeReports } from "./reports.ts";

export interface Outcome {
  ending: Ending | "waiting";
  cause?: Cause;
}

export type NewMessage = Pick<Row.Message, "text"> &
  Partial<Pick<Row.Message, "requestKey" | "subject" | "coAuthor" | "lineThreads">> & { images?: Image[] };

/** What a run is to do. */
export type RunPlan = Partial<
  Pick<
    Row.Run,
    "parentId" | "mode" | "installs" | "permits" | "leaveOut" | "replaces" | "mergeTarget" | "mergeResultIds"
  >
>;

export async function addMessage(change: TaskChange, { images = [], ...message }: NewMessage): Promise<void> {
  const { tx, task } = change;
  const imageIds = await storeImages(tx, task.id, images);
  const data = { ...message, imageIds, taskId: task.id, text: storable(message.text) };
  await tx.message.create({ data, select: { id: true } });
  change.emit({ type: "message", text: message.text, images: imageIds.length ? imageIds : undefined });
}

/** Queues the work on every message that the parent's conversation has not read. */
export async function startRun(change: TaskChange, plan: RunPlan): Promise<void> {
  const { tx, task } = change;
  const { mode = task.mode } = plan;
  if (isChosen(mode) && mode !== task.mode) await change.update({ mode });
  const data = {
    ...(needsAgent(mode) && (await mergesOwed(change, plan))),
    ...plan,
    mode,
    taskId: task.id,
    afterEvent: task.lastEvent,
  };
  const { id: runId } = await tx.run.create({ data, select: { id: true } });
  const attempts = await tx.attempt.createManyAndReturn({
    data: Array.from({ length: needsAgent(mode) ? task.attempts : 1 }, (_, index) => ({
      runId,
      number: index + 1,
    })),
  });
  await change.addJobs(
    "attempt",
    runId,
    attempts.map(({ id }) => id),
  );
  await change.moveTo("queued");
}

/** A run that left no result leaves its request unread, so whichever run takes its place makes its merges. */
async function mergesOwed({ tx, task }: TaskChange, { parentId }: RunPlan): Promise<RunPlan | null> {
  if (parentId === undefined) return null;
  const select = { mergeTarget: true, mergeResultIds: true };
  return tx.run.findFirst({ where: { taskId: task.id, parentId }, orderBy: { id: "desc" }, select });
}

/** Goes on from a result whose agent stopped to ask for packages. */
export async function startInstalling(change: TaskChange, parentId: string): Promise<void> {
  await change.update({ installs: { increment: 1 } });
  await startRun(change, { parentId, installs: true });
}

export async function startPublishing(change: TaskChange, runId: number): Promise<void> {
  await change.addJobs("publish", runId);
  await change.moveTo("publishing");
}

export function latestRun({ tx, task }: TaskChange): Promise<Row.Run & { selected: Row.Result | null }> {
  return tx.run.findFirstOrThrow({ where: { taskId: task.id }, orderBy: { id: "desc" }, include: { selected: true } });
}

/** Records an attempt's phase or ending. A task shows the phase of its furthest attempt that is still at work. */
export async function moveAttempt(
  change: TaskChange,
  attemptId: number,
  status: Status,
  { cause, model }: { cause?: Cause; model?: string } = {},
): Promise<void> {
  const { tx, task } = change;
  const data = { status, model, error: cause && storable(cause.message), errorCode: cause?.code };
  const moved = await tx.attempt.update({ where: { id: attemptId }, data });
  const attempts = task.attempts === 1 ? [moved] : await tx.attempt.findMany({ where: { runId: moved.runId } });
  const furthest = Status.options.findLast((phase) => !isAtRest(phase) && attempts.some((one) => one.status === phase));

  if (model && moved.number === 1 && model !== task.model) await change.update({ model });
  if (cause && status === "failed" && task.attempts > 1) {
    change.emit({ type: "notice", level: "warning", text: `Attempt ${moved.number} failed. ${cause.message}` });
  }
  if (furthest) await change.moveTo(furthest);
  else await selectAttempt(change, moved.runId);
}

/** Ends a job, and takes its task to whatever comes next. */
export async function settleJob(change: TaskChange, job: Row.Job, outcome: Outcome): Promise<void> {
  await change.tx.job.delete({ where: { id: job.id }, select: { id: true } });
  if (job.attemptId === null) await endRun(change, await latestRun(change), outcome);
  else await moveAttempt(change, job.attemptId, outcome.ending, outcome);
}

async function selectAttempt(change: TaskChange, runId: number): Promise<void> {
  const { tx, task } = change;
  const { attempts, ...run } = await tx.run.findUniqueOrThrow({
    where: { id: runId },
    include: { attempts: { include: { result: true } } },
  });
  const [best] = rank(attempts);
  if (!best) throw new Error("A run has at least one attempt.");
  const { result: selected } = best;
  if (selected && selected.id !== task.resultId) await change.update({ resultId: selected.id });

  if (run.cancelRequested) return endRun(change, { ...run, selected: null }, { ending: "cancelled" });
  if (best.status === "waiting" && selected) {
    if (best.errorCode === "packages" && packagesWanted(selected)?.preapproved)
      return startInstalling(change, selected.id);
    // What was said while the agent was stopping may be the very answer.
    if (await hasMessagesAfter(change, selected.readUpTo)) return startRun(change, { parentId: selected.id });
  }
  if (best.status !== "completed" || !selected) {
    return change.moveTo(best.status === "waiting" ? "waiting" : "failed", {
      code: best.errorCode ?? "internal",
      message: best.error ?? "",
    });
  }
  await tx.run.update({ where: { id: runId }, data: { selectedId: selected.id }, select: { id: true } });
  if (attempts.length > 1) change.notice(`Attempt ${best.number} of ${attempts.length} ranks first.`);
  if (selected.commit && !selected.pushed && (await publishes(change, run))) await startPublishing(change, runId);
  else await endRun(change, { ...run, selected }, { ending: "completed" });
}

/** A question publishes nothing of its own, but goes back to the publishing that it came in between. */
async function publishes({ tx, task }: TaskChange, { mode, parentId }: Row.Run): Promise<boolean> {
  if (mode !== "ask" || !parentId) return mode !== "triage" && mode !== "ask";
  const where = { taskId: task.id, selectedId: parentId, completed: false, cancelRequested: false };
  return (await tx.run.count({ where })) > 0;
}

async function hasMessagesAfter({ tx, task }: TaskChange, id: number): Promise<boolean> {
  return (await tx.message.count({ where: { taskId: task.id, id: { gt: id } } })) > 0;
}

async function endRun(
  change: TaskChange,
  run: Row.Run & { selected: Row.Result | null },
  { ending, cause }: Outcome,
): Promise<void> {
  const { tx, task } = change;
  const finished = ending === "completed" ? run.selected : null;
  if (finished) {
    await tx.run.update({ where: { id: run.id }, data: { completed: true }, select: { id: true } });
    await closeReports(tx, task, run, finished);
  }
  // A message that came after the agent's last step, or after the cancellation, is a follow-up.
  const done = ending === "waiting" ? run.selected : finished;
  const settledUpTo = run.cancelRequested ? run.cancelledUpTo : done?.readUpTo;
  if (settledUpTo !== undefined && (await hasMessagesAfter(change, settledUpTo)))
    return startRun(change, { parentId: task.resultId });
  if (finished && isSilentHeartbeat(task, finished)) await change.update({ archived: true });
  await change.moveTo(ending, cause);
}
