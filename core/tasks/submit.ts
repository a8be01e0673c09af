import { randomBytes } from "node:crypto";
import type { NewTask } from "../../protocol/task.ts";
import type { Core } from "../core.ts";
import type { Row, Transaction } from "../database/client.ts";
import { Failure } from "../failure.ts";
import { DEMO_MODEL, readRecording } from "../models/replay.ts";
import type { Actor } from "../people/actor.ts";
import { requireBudget } from "../people/budgets.ts";
import { headline, storable } from "../text.ts";
import { TaskChange } from "./change.ts";
import { needsAgent } from "./modes.ts";
import { openReport } from "./reports.ts";
import { DEMO_REPOSITORY, useRepository } from "./repositories.ts";
import { addMessage, type NewMessage, type RunPlan, startRun } from "./runs.ts";
import { searchWords } from "./search.ts";

const TITLE_LENGTH = 72;

export interface Creation {
  task: Omit<Row.Prisma.TaskCreateManyInput, "id" | "userId" | "title" | "attempts"> & {
    title?: string;
    attempts?: number;
  };
  message: NewMessage;
  plan?: RunPlan;
}

export function newRow(userId: string, { task, message }: Creation) {
  const title = headline(task.title ?? message.text, TITLE_LENGTH);
  const words = searchWords(title, message.text);
  return { attempts: 1, base: null, ...task, title, words, userId, id: randomBytes(8).toString("hex") };
}

/** Every task but a batch's begins here. Returns its id, or that of the task which its idempotency key already made. */
export function createTask(core: Core, userId: string, creation: Creation): Promise<string> {
  const { task, message, plan = {} } = creation;
  const data = newRow(userId, creation);
  const insertOrFind = async (tx: Transaction): Promise<Row.Task> => {
    const [created] = await tx.task.createManyAndReturn({ data, skipDuplicates: true });
    return created ?? tx.task.findFirstOrThrow({ where: { userId, idempotencyKey: task.idempotencyKey ?? "" } });
  };

  return TaskChange.run(core, insertOrFind, async (change) => {
    const { task: row, tx } = change;
    if (row.id !== data.id) {
      const first = await tx.message.findFirst({ where: { taskId: row.id }, orderBy: { id: "asc" } });
      const sameOptions = (["repositoryId", "base", "attempts"] as const).every((key) => row[key] === data[key]);
      if (sameOptions && first?.text === storable(message.text)) return row.id;
      throw new Failure("conflict", `That Idempotency-Key was used for a different task, ${row.id}.`);
    }
    if (needsAgent(plan.mode)) await requireBudget(tx, row);
    await addMessage(change, message);
    change.emit({ type: "status", status: "queued", error: null });
    await startRun(change, plan);
    if (row.thread !== null) await openReport(tx, row, row.thread, true);
    return row.id;
  });
}

/** What was chosen for a task, and so holds for one that takes up its work. */
export function choicesOf({ models, agent, priority, holdForReview, maxCost }: Row.Task): Partial<Creation["task"]> {
  return { models, agent, priority, holdForReview, maxCost };
}

export interface Submission extends NewTask {
  /** Laid over what the options give. */
  task?: Partial<Creation["task"]>;
  message?: Partial<NewMessage>;
  idempotencyKey?: string;
  plan?: RunPlan;
  bare?: boolean;
}

export async function submitTask(core: Core, actor: Actor, { repo, ...submission }: Submission): Promise<string> {
  const creationIn = await checkChoices(core, actor, submission);
  return createTask(core, actor.id, creationIn((await useRepository(core, actor, repo)).id));
}

/** Refuses what cannot become a task in any repository, and otherwise says what to create in one. */
export async function checkChoices(
  core: Core,
  actor: Actor,
  submission: Omit<Submission, "repo">,
): Promise<(repositoryId: string) => Creation> {
  const { prompt, images, mode, plan = { mode }, task: facts, message, ...options } = submission;
  const { base = null, models = [], attempts = models.length || 1 } = options;
  if (models.length > attempts)
    throw new Failure("bad_request", "There are more models than attempts to give them to.");
  // Another model may have no price for budgets to count, or be a recording on the server's disk.
  if (actor.role !== "admin" && models.length) {
    const { all } = await core.connections.models();
    const other = models.find((name) => !all.some(({ model }) => model === name));
    if (other)
      throw new Failure("forbidden", `Only an admin can use ${other}, which is not among the models in Settings.`);
  }
  // Looked up now, so that a model with no key is refused before anything is queued.
  const wanted = needsAgent(plan.mode) ? (models.length ? models : [undefined]) : [];
  const [connection] = await Promise.all(wanted.map((name) => core.connections.requireModel(name)));
  return (repositoryId) => ({
    task: { ...options, repositoryId, base, attempts, models, model: connection?.model, ...facts },
    message: { text: prompt, images, ...message },
    plan,
  });
}

export async function submitDemo(core: Core, actor: Actor): Promise<string[]> {
  const ids = [];
  for (const { prompt } of (await readRecording("demo")).conversations) {
    ids.push(await submitTask(core, actor, { repo: DEMO_REPOSITORY, prompt, models: [DEMO_MODEL] }));
  }
  return ids;
}
