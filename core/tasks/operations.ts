// What people can do to a task that exists. HTTP, MCP and GitHub all call these.
import { hasEnded, isAtRest, type NewMessage as Said } from "../../protocol/task.ts";
import type { Core } from "../core.ts";
import type { Row } from "../database/client.ts";
import { Failure } from "../failure.ts";
import { requireTask } from "../people/access.ts";
import type { Actor } from "../people/actor.ts";
import { requireBudget } from "../people/budgets.ts";
import { changeTask, type TaskChange } from "./change.ts";
import { resultMoved } from "./files.ts";
import { isChosen, needsAgent } from "./modes.ts";
import { latestMessage, openReport } from "./reports.ts";
import {
  addMessage,
  latestRun,
  type NewMessage,
  settleJob,
  startInstalling,
  startPublishing,
  startRun,
} from "./runs.ts";
import { choicesOf, createTask } from "./submit.ts";

/** The model could not be called, which says nothing against the work so far. */
const NO_MODEL =
  /^(model_(out_of_credit|key_refused|unknown|not_set|rate_limit|unavailable|unreachable|silent)|price_unknown|budget_spent)$/;

export async function changeAs<Value>(
  core: Core,
  actor: Actor,
  taskId: string,
  work: (change: TaskChange) => Promise<Value>,
): Promise<Value> {
  await requireTask(core, actor, taskId, "write");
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

/**
 * The agent reads the message before its next model call. If the task is at rest, that takes a new run.
 * Where no mode can be chosen, a request after a question is one for code.
 */
export async function deliver(
  change: TaskChange,
  message: NewMessage,
  thread?: number,
  mode: Row.Mode = change.task.mode === "plan" ? "plan" : "code",
): Promise<void> {
  const resting = isAtRest(change.task.status);
  if (resting) await requireBudget(change.tx, change.task);
  await addMessage(change, message);
  if (thread !== undefined) await openReport(change.tx, change.task, thread, resting);
  if (resting) await startRun(change, { parentId: change.task.resultId, mode });
  else await change.alertWorkers();
}

/** Returns the id of the task that takes the message: a new, linked one if this one's pull request is closed. */
export async function sendMessage(core: Core, actor: Actor, taskId: string, said: Said): Promise<string> {
  const { prompt, images, mode: wanted } = said;
  const closed = await changeAs(core, actor, taskId, async (change) => {
    const { task } = change;
    if (pullIsClosed(task)) return task;
    if (wanted && wanted !== task.mode && !isAtRest(task.status))
      throw new Failure("conflict", `The task is still ${task.status}. Its mode can change once it has stopped.`);
    await deliver(change, { text: prompt, images }, undefined, wanted ?? task.mode);
  });
  if (!closed) return taskId;
  const { repositoryId, base, attempts, model, title, pullNumber, pullState, readOutsider } = closed;
  const text = `${prompt}\n\nThis follows pull request #${pullNumber}, "${title}", which is ${pullState}.`;
  const task = { ...choicesOf(closed), repositoryId, base, attempts, model, readOutsider, previousId: taskId };
  return createTask(core, actor.id, { task, message: { text, images }, plan: { mode: wanted ?? closed.mode } });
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
  const { selected, parentId, mode, installs, permits, leaveOut, replaces } = run;
  const isRedone =
    !selected?.commit ||
    mode === "triage" ||
    mode === "ask" ||
    task.causeCode === "branch_conflict" ||
    task.status === "waiting";
  if (!isRedone && !run.completed) return publishAgain(change, run, {});
  if (needsAgent(mode)) await requireBudget(tx, task);
  const where = { id: task.resultId ?? "", attempt: { runId: run.id } };
  if (isChosen(mode) && NO_MODEL.test(task.causeCode ?? "") && (await tx.result.count({ where })))
    return startRun(change, { parentId: task.resultId, mode });
  if (isRedone) return startRun(change, { parentId, mode, installs, permits, leaveOut, replaces });

  // A pushed branch only moves forward, so the request is made again on top of it.
  const { text, subject, coAuthor } = await latestMessage(tx, task.id);
  await addMessage(change, { text, subject, coAuthor });
  await startRun(change, { parentId: selected.id, mode: "code" });
}

/** A person's word that the result may be pushed as it is. */
export async function approvePublishing(change: TaskChange, commit?: string): Promise<void> {
  requireRest(change.task);
  const run = await latestRun(change);
  if (!run.selected?.commit || run.selected.pushed)
    throw new Failure("conflict", "The task has no result that is waiting to be published.");
  if (commit && commit !== run.selected.commit) throw resultMoved();
  await publishAgain(change, run, { approved: true });
}

/** Lets a task go on with the plan, the command or the packages that it waits for. */
export async function approve(change: TaskChange): Promise<void> {
  const { status, causeCode, resultId: parentId } = change.task;
  if (status !== "waiting" || !parentId || !["plan", "permission", "packages"].includes(causeCode ?? ""))
    throw new Failure("conflict", "The task is not waiting for approval of a plan, a command or packages.");
  await requireBudget(change.tx, change.task);
  if (causeCode === "packages") return startInstalling(change, parentId);
  if (causeCode === "permission") {
    change.notice("The command is allowed, this once.");
    return startRun(change, { parentId, permits: true });
  }
  await addMessage(change, { text: "The plan is approved. Carry it out.", subject: change.task.title });
  await startRun(change, { parentId, mode: "code" });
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
