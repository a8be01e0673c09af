// Operations that make a new result out of results that exist.
import { isAtRest } from "../../protocol/task.ts";
import type { Core } from "../core.ts";
import { Failure } from "../failure.ts";
import { requireTask } from "../people/access.ts";
import type { Actor } from "../people/actor.ts";
import { requireBudget } from "../people/budgets.ts";
import { latestAttempts, listAttempts } from "./attempts.ts";
import { noSuchTask, type TaskChange } from "./change.ts";
import { requireRest } from "./operations.ts";
import { addMessage, type NewMessage, startRun } from "./runs.ts";
import { createTask } from "./submit.ts";

export async function leaveOutFiles(change: TaskChange, paths: string[]): Promise<void> {
  const { tx, task } = change;
  requireRest(task);
  const files = await tx.changedFile.findMany({
    where: { resultId: task.resultId ?? "", sinceRun: false, path: { in: paths } },
  });
  const unknown = paths.find((path) => !files.some((file) => file.path === path));
  if (unknown !== undefined) throw new Failure("bad_request", `The result does not change ${unknown}.`);

  await addMessage(change, { text: `Leave out ${paths.join(", ")}` });
  // Leaving out a rename brings the old name back.
  const leaveOut = files.flatMap(({ path, oldPath }) => (oldPath ? [path, oldPath] : [path]));
  await startRun(change, { mode: "restate", parentId: task.resultId, leaveOut });
}

export async function chooseAttempt(change: TaskChange, number: number): Promise<void> {
  const { tx, task } = change;
  requireRest(task);
  const attempt = (await latestAttempts(tx, task.id)).find((candidate) => candidate.number === number);
  const result = attempt?.result;
  if (!attempt || !result?.commit)
    throw new Failure("bad_request", `There is no attempt ${number} that changed anything.`);
  if ((await listAttempts(tx, task.id)).find(({ chosen }) => chosen)?.number === number)
    throw new Failure("conflict", `Attempt ${number} is the task's result already.`);

  await addMessage(change, { text: `Use attempt ${number} instead` });
  const where = { pushed: true, attempt: { run: { taskId: task.id }, runId: { gte: attempt.runId } } };
  const rival = await tx.result.findFirst({ where, orderBy: { attemptId: "desc" } });
  await startRun(change, { mode: "restate", parentId: result.id, replaces: rival?.commit });
}

export async function updateBranch(change: TaskChange, from: NewMessage = { text: "" }): Promise<void> {
  const { task } = change;
  requireRest(task);
  await requireBudget(change.tx, task);
  await addMessage(change, { ...from, ...UPDATE_REQUEST, text: `${UPDATE_REQUEST.text}\n\n${from.text}`.trim() });
  await startRun(change, { parentId: task.resultId, mode: "code", mergeTarget: true });
}

export const UPDATE_REQUEST = {
  text: "Merge the base branch in, and resolve the conflicts.",
  subject: "Merge the base branch",
};

/** Returns the id of a new task that starts from all of these tasks' results, merged. */
export async function combineTasks(core: Core, actor: Actor, ids: string[]): Promise<string> {
  for (const id of ids) await requireTask(core, actor, id, "write");
  const { model } = await core.connections.requireModel();
  const rows = await core.db.task.findMany({
    where: { id: { in: ids } },
    include: { result: { include: { attempt: { include: { run: true } } } } },
  });
  const tasks = [...new Set(ids)].map((id) => {
    const task = rows.find((row) => row.id === id);
    if (!task) throw noSuchTask(id);
    const { result } = task;
    if (!result?.commit || !isAtRest(task.status))
      throw new Failure("conflict", `"${task.title}" has no finished result to combine.`);
    return { ...task, result, target: result.attempt.run.targetBranch };
  });
  const [first, second] = tasks;
  if (!first || !second) throw new Failure("bad_request", "Name at least two different tasks.");
  if (tasks.some(({ repositoryId, target }) => repositoryId !== first.repositoryId || target !== first.target)) {
    throw new Failure("bad_request", "Only tasks on the same repository and base branch can be combined.");
  }
  if (tasks.some(({ sourceCommit, branch }) => sourceCommit && !branch)) {
    throw new Failure("conflict", "One of the tasks holds commits from a fork. Publish it first.");
  }

  const parts = tasks.map(({ title, result }) => `## ${result.title ?? title}\n\n${result.summary.slice(0, 3000)}`);
  const text = [
    "Combine these changes into one. Keep the whole intent of each, and check that they work together.",
    ...parts,
  ].join("\n\n");
  const task = {
    repositoryId: first.repositoryId,
    base: first.target,
    model,
    title: `Combine: ${tasks.map(({ title }) => title).join("; ")}`,
    holdForReview: tasks.some(({ holdForReview }) => holdForReview),
    readOutsider: tasks.some(({ readOutsider }) => readOutsider),
  };
  const plan = { mergeResultIds: tasks.map(({ result }) => result.id) };
  return createTask(core, actor.id, { task, message: { text, subject: `Combine ${tasks.length} changes` }, plan });
}
