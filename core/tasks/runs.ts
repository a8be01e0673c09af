import { type Ending, isAtRest, Status } from "../../protocol/task.ts";
import type { Row } from "../database/client.ts";
import { storable } from "../text.ts";
import type { Cause, TaskChange } from "./change.ts";
import { rank } from "./ranking.ts";
import { packagesWanted } from "./remarks.ts";
import { closeReports } from "./reports.ts";

export interface Outcome {
  ending: Ending | "waiting";
  cause?: Cause;
}

export type NewMessage = Pick<Row.Message, "text"> &
  Partial<Pick<Row.Message, "requestKey" | "subject" | "coAuthor" | "lineThreads">>;

/** What a run is to do. */
export type RunPlan = Partial<
  Pick<Row.Run, "parentId" | "mode" | "installs" | "leaveOut" | "replaces" | "mergeTarget" | "mergeResultIds">
>;

export function needsAgent(mode: Row.Mode = "code"): boolean {
  return mode !== "restate" && mode !== "check";
}

export async function addMessage(change: TaskChange, message: NewMessage): Promise<void> {
  const data = { ...message, taskId: change.task.id, text: storable(message.text) };
  await change.tx.message.create({ data, select: { id: true } });
  change.emit({ type: "message", text: message.text });
}

/** Queues the work on every message that the parent's conversation has not read. */
export async function startRun(change: TaskChange, plan: RunPlan): Promise<void> {
  const { tx, task } = change;
  const { id: runId } = await tx.run.create({ data: { taskId: task.id, ...plan }, select: { id: true } });
  const attempts = await tx.attempt.createManyAndReturn({
    data: Array.from({ length: needsAgent(plan.mode) ? task.attempts : 1 }, (_, index) => ({
      runId,
      number: index + 1,
    })),
  });
  const jobs = attempts.map(({ id }) => ({ kind: "attempt" as const, runId, attemptId: id }));
  change.dispatch(...(await tx.job.createManyAndReturn({ data: jobs })));
  await change.moveTo("queued");
}

/** Goes on from a result whose agent stopped to ask for packages. */
export async function startInstalling(change: TaskChange, parentId: string): Promise<void> {
  await change.update({ installs: { increment: 1 } });
  await startRun(change, { parentId, installs: true });
}

export async function startPublishing(change: TaskChange, runId: number): Promise<void> {
  change.dispatch(await change.tx.job.create({ data: { kind: "publish", runId } }));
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
  if (best.status === "waiting" && selected && packagesWanted(selected)?.preapproved)
    return startInstalling(change, selected.id);
  if (best.status !== "completed" || !selected) {
    return change.moveTo(best.status === "waiting" ? "waiting" : "failed", {
      code: best.errorCode ?? "internal",
      message: best.error ?? "",
    });
  }
  await tx.run.update({ where: { id: runId }, data: { selectedId: selected.id }, select: { id: true } });
  if (attempts.length > 1) change.notice(`Attempt ${best.number} of ${attempts.length} ranks first.`);
  if (selected.commit && !selected.pushed && run.mode !== "triage") await startPublishing(change, runId);
  else await endRun(change, { ...run, selected }, { ending: "completed" });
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
  const settledUpTo = run.cancelRequested ? run.cancelledUpTo : finished?.readUpTo;
  const unread =
    settledUpTo !== undefined && (await tx.message.count({ where: { taskId: task.id, id: { gt: settledUpTo } } }));
  if (unread) await startRun(change, { parentId: task.resultId });
  else await change.moveTo(ending, cause);
}
