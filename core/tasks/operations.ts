// What people can do to a task that exists. HTTP, MCP and GitHub all call these.
import { hasEnded, isAtRest } from "../../protocol/task.ts";
import type { Core } from "../core.ts";
import type { Row } from "../database/client.ts";
import { Failure } from "../failure.ts";
import { changeTask, type TaskChange } from "./change.ts";
import { latestMessage, openReport } from "./reports.ts";
import type { Actor } from "./repositories.ts";
import {
  addMessage,
  latestRun,
  type NewMessage,
  settleJob,
  startInstalling,
  startPublishing,
  startRun,
} from "./runs.ts";
import { createTask } from "./submit.ts";

export function changeAs<Value>(
  core: Core,
  actor: Actor,
  taskId: string,
  work: (change: TaskChange) => Promise<Value>,
): Promise<Value> {
  return changeTask(core, taskId, (change) => {
    const { userId, repositoryId } = change.task;
    if (actor.role === "admin" || actor.id === userId || actor.maintains === repositoryId) return work(change);
    throw new Failure("forbidden", "Only an admin can change someone else's task.");
  });
}

export function pullIsClosed({ pullState }: Row.Task): boolean {
  return pullState === "closed" || pullState === "merged";
}

/** For what needs a task that no worker has, and whose branch is still in use. */
export function requireRest(task: Row.Task): void {
  if (!isAtRest(task.status))
    throw new Failure("conflict", `The task is still ${task.status}. Wait for it, or stop it first.`);
  if (pullIsClosed(task))
    throw new Failure("conflict", `The task's pull request is ${task.pullState}. Send a new request instead.`);
}

/** The agent reads the message before its next model call. If the task is at rest, that takes a new run. */
export async function deliver(change: TaskChange, message: NewMessage, thread?: number): Promise<void> {
  const resting = isAtRest(change.task.status);
  await addMessage(change, message);
  if (thread !== undefined) await openReport(change.tx, change.task, thread, resting);
  if (resting) await startRun(change, { parentId: change.task.resultId });
  else await change.alertWorkers();
}

/** Returns the id of the task that takes the message: a new, linked one if this one's pull request is closed. */
export async function sendMessage(core: Core, actor: Actor, taskId: string, prompt: string): Promise<string> {
  const closed = await changeAs(core, actor, taskId, async (change) => {
    if (pullIsClosed(change.task)) return change.task;
    await deliver(change, { text: prompt });
  });
  if (!closed) return taskId;
  const { repositoryId, base, attempts, models, model, title, pullNumber, pullState, readOutsider } = closed;
  const text = `${prompt}\n\nThis follows pull request #${pullNumber}, "${title}", which is ${pullState}.`;
  const task = { repositoryId, base, attempts, models, model, readOutsider, previousId: taskId };
  return createTask(core, actor.id, { task, message: { text } });
}

export async function cancel(change: TaskChange): Promise<void> {
  const { tx, task } = change;
  if (task.status === "cancelled") return;
  if (task.status === "waiting") return change.moveTo("cancelled");
  if (hasEnded(task.status)) throw new Failure("conflict", `The task has already ${task.status}.`);

  const { id: runId } = await latestRun(change);
  const { id: cancelledUpTo } = await latestMessage(change.tx, task.id);
  await tx.run.update({ where: { id: runId }, data: { cancelRequested: true, cancelledUpTo } });
  // A new lease voids the tickets of jobs that still wait. Held jobs end once their work is stored.
  const queued = await tx.job.updateManyAndReturn({
    where: { runId, workerId: null },
    data: { lease: { increment: 1 } },
  });
  for (const job of queued) await settleJob(change, job, { ending: "cancelled" });
  await change.alertWorkers();
}

export async function retry(change: TaskChange): Promise<void> {
  const { tx, task } = change;
  requireRest(task);
  const run = await latestRun(change);
  const { selected, parentId, mode, installs, leaveOut, replaces, mergeTarget, mergeResultIds } = run;
  if (!selected?.commit || mode === "triage" || task.causeCode === "branch_conflict" || task.status === "waiting") {
    return startRun(change, { parentId, mode, installs, leaveOut, replaces, mergeTarget, mergeResultIds });
  }
  if (!run.completed) return publishAgain(change, run, {});

  // A pushed branch only moves forward, so the request is made again on top of it.
  const { text, subject, coAuthor } = await latestMessage(tx, task.id);
  await addMessage(change, { text, subject, coAuthor });
  await startRun(change, { parentId: selected.id });
}

/** A person's word that the result may be pushed as it is. */
export async function approvePublishing(change: TaskChange): Promise<void> {
  requireRest(change.task);
  const run = await latestRun(change);
  if (!run.selected?.commit || run.selected.pushed)
    throw new Failure("conflict", "The task has no result that is waiting to be published.");
  await publishAgain(change, run, { approved: true });
}

export async function approvePackages(change: TaskChange): Promise<void> {
  const { causeCode, resultId } = change.task;
  if (causeCode !== "packages" || !resultId) throw new Failure("conflict", "The task is not waiting for packages.");
  await startInstalling(change, resultId);
}

export async function allowCi(change: TaskChange): Promise<void> {
  requireRest(change.task);
  const run = await latestRun(change);
  if (!change.task.ciHeld) throw new Failure("conflict", "CI is not being held for this task.");
  if (!run.selected?.pushed)
    throw new Failure("conflict", "The task has newer work that is not published. Publish or retry it first.");
  await publishAgain(change, run, { ciAllowed: true });
}

async function publishAgain(
  change: TaskChange,
  run: Row.Run,
  consent: Partial<Pick<Row.Run, "approved" | "ciAllowed">>,
): Promise<void> {
  await change.tx.run.update({ where: { id: run.id }, data: { cancelRequested: false, completed: false, ...consent } });
  await startPublishing(change, run.id);
}
