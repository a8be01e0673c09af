import { randomBytes } from "node:crypto";
import { hasEnded, type NewTask } from "../../protocol/task.ts";
import type { Core } from "../core.ts";
import type { Row, Transaction } from "../database/client.ts";
import { Failure } from "../failure.ts";
import { DEMO_MODEL, readRecording } from "../models/replay.ts";
import { headline, storable } from "../text.ts";
import { changeTask, TaskChange } from "./change.ts";
import { type Actor, DEMO_REPOSITORY, useRepository } from "./repositories.ts";
import { addMessage, latestRun, settleJob, startPublishing, startRun } from "./runs.ts";

const TITLE_LENGTH = 72;

export interface Submission extends NewTask {
  idempotencyKey?: string;
  model?: string;
}

/** Returns the task's id. */
export async function submitTask(core: Core, actor: Actor, submission: Submission): Promise<string> {
  const model = submission.model ?? (await core.connections.model())?.model;
  if (!model) throw noModel();
  const repository = await useRepository(core, actor, submission.repo);
  const data = {
    id: randomBytes(8).toString("hex"),
    userId: actor.id,
    repositoryId: repository.id,
    idempotencyKey: submission.idempotencyKey,
    title: headline(submission.prompt, TITLE_LENGTH),
    base: submission.base ?? null,
    attempts: submission.attempts ?? 1,
    requestedModel: submission.model,
    model,
  };
  const insertOrFind = async (tx: Transaction): Promise<Row.Task> => {
    const [created] = await tx.task.createManyAndReturn({ data, skipDuplicates: true });
    return (
      created ?? tx.task.findFirstOrThrow({ where: { userId: actor.id, idempotencyKey: data.idempotencyKey ?? "" } })
    );
  };

  return TaskChange.run(core, insertOrFind, async (change) => {
    const { task, tx } = change;
    if (task.id === data.id) {
      await addMessage(change, submission.prompt);
      change.emit({ type: "status", status: "queued", error: null });
      await startRun(change, null);
      return task.id;
    }
    const first = await tx.message.findFirst({ where: { taskId: task.id }, orderBy: { id: "asc" } });
    const sameOptions = (["repositoryId", "base", "attempts"] as const).every((key) => task[key] === data[key]);
    if (sameOptions && first?.text === storable(submission.prompt)) return task.id;
    throw new Failure("conflict", `That Idempotency-Key was used for a different task, ${task.id}.`);
  });
}

export async function submitDemo(core: Core, actor: Actor): Promise<string[]> {
  const ids = [];
  for (const { prompt } of (await readRecording("demo")).conversations) {
    ids.push(await submitTask(core, actor, { repo: DEMO_REPOSITORY, prompt, model: DEMO_MODEL }));
  }
  return ids;
}

/** The agent reads the message before its next model call. If the task has ended, that takes a new run. */
export function sendMessage(core: Core, actor: Actor, taskId: string, prompt: string): Promise<void> {
  return changeAs(core, actor, taskId, async (change) => {
    await addMessage(change, prompt);
    if (hasEnded(change.task.status)) await startRun(change, change.task.resultId);
    else await change.alertWorkers();
  });
}

export function cancelTask(core: Core, actor: Actor, taskId: string): Promise<void> {
  return changeAs(core, actor, taskId, async (change) => {
    const { tx, task } = change;
    if (task.status === "cancelled") return;
    if (hasEnded(task.status)) throw new Failure("conflict", `The task has already ${task.status}.`);

    const { id: runId } = await latestRun(change);
    await tx.run.update({ where: { id: runId }, data: { cancelRequested: true } });
    // A new lease voids the tickets of jobs that still wait. Held jobs end once their work is stored.
    const waiting = await tx.job.updateManyAndReturn({
      where: { runId, workerId: null },
      data: { lease: { increment: 1 } },
    });
    for (const job of waiting) await settleJob(change, job, { ending: "cancelled" });
    await change.alertWorkers();
  });
}

export function retryTask(core: Core, actor: Actor, taskId: string): Promise<void> {
  return changeAs(core, actor, taskId, async (change) => {
    const { tx, task } = change;
    if (!hasEnded(task.status)) throw new Failure("conflict", `The task is still ${task.status}. Cancel it first.`);

    const run = await latestRun(change);
    if (!run.selected?.commit || task.errorCode === "branch_conflict") return startRun(change, run.parentId);
    if (!run.completed) {
      await tx.run.update({ where: { id: run.id }, data: { cancelRequested: false } });
      return startPublishing(change, run.id);
    }
    // A pushed branch only moves forward, so the request is made again on top of it.
    const request = await tx.message.findFirstOrThrow({ where: { taskId }, orderBy: { id: "desc" } });
    await addMessage(change, request.text);
    await startRun(change, run.selected.id);
  });
}

export function noModel(): Failure {
  return new Failure(
    "model_not_set",
    "No model is set. Connect one in the dashboard's Settings, or set DRYDOCK_MODEL.",
  );
}

function changeAs(
  core: Core,
  actor: Actor,
  taskId: string,
  work: (change: TaskChange) => Promise<void>,
): Promise<void> {
  return changeTask(core, taskId, (change) => {
    if (actor.role === "admin" || change.task.userId === actor.id) return work(change);
    throw new Failure("forbidden", "Only an admin can change someone else's task.");
  });
}
