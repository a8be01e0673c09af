// A batch is stored before its tasks are made, so a crash in between loses none and repeats none.
import pLimit from "p-limit";
import type { NewBatch } from "../../protocol/api/batches.ts";
import type { Core } from "../core.ts";
import type { Row } from "../database/client.ts";
import { MINUTE_MS } from "../deadline.ts";
import { Failure, messageOf } from "../failure.ts";
import { requireRepository } from "../people/access.ts";
import { type Actor, asActor } from "../people/actor.ts";
import { requireBudget } from "../people/budgets.ts";
import { sha256 } from "../secrets.ts";
import { createTasks } from "../tasks/create-many.ts";
import { isRetired, useRepository } from "../tasks/repositories.ts";
import { type Creation, checkChoices } from "../tasks/submit.ts";
import { headline } from "../text.ts";
import { HEARTBEAT_KEY, heartbeatPrompt, lastReport } from "./heartbeat.ts";
import { refuse } from "./refusals.ts";

const TITLE_LENGTH = 72;
const CHECKS_AT_ONCE = 8;
const RESUMED_AT_ONCE = 20;

export type TaskOptions = Omit<NewBatch, "repos">;

/** What a batch's tasks are made from. */
export interface Order {
  options: TaskOptions;
  heartbeat?: boolean;
  readOutsider?: boolean;
}

/** The ids of the repositories, each once, if the actor could submit this task to all of them. */
export async function checkRepositories(core: Core, actor: Actor, { repos, ...options }: NewBatch): Promise<string[]> {
  await checkChoices(core, actor, options);
  const rows = await pLimit(CHECKS_AT_ONCE).map(new Set(repos), (repo) => useRepository(core, actor, repo));
  return [...new Set(rows.map(({ id }) => id))];
}

/** Returns the batch's id, or that of the one which its key already made. */
export async function createBatch(core: Core, actor: Actor, request: NewBatch, givenKey?: string): Promise<string> {
  const { db } = core;
  const { repos: _, ...options } = request;
  const key = givenKey && sha256(`${actor.id} ${givenKey}`);
  const digest = sha256(JSON.stringify(request));
  const known = (): Promise<Row.Batch | null> => db.batch.findUnique({ where: { key: key ?? "" } });

  const insert = async (): Promise<Row.Batch | undefined> => {
    const repositoryIds = await checkRepositories(core, actor, request);
    for (const repositoryId of repositoryIds) await requireBudget(db, { userId: actor.id, repositoryId });
    const json = JSON.stringify({ options } satisfies Order);
    const data = { userId: actor.id, key, digest, json, title: headline(options.prompt, TITLE_LENGTH) };
    return db.$transaction(async (tx) => {
      const [row] = await tx.batch.createManyAndReturn({ data: { ...data, trigger: "person" }, skipDuplicates: true });
      if (!row) return undefined;
      const items = repositoryIds.map((repositoryId) => ({
        batchId: row.id,
        repositoryId,
        outcome: "pending" as const,
      }));
      await tx.batchItem.createMany({ data: items });
      return row;
    });
  };
  // The last is for a repeat that came at the same moment, and got in first.
  const batch = (await known()) ?? (await insert()) ?? (await known());
  if (batch?.digest !== digest) throw new Failure("conflict", "That Idempotency-Key was used for a different batch.");
  await startTasks(core, batch);
  return batch.id;
}

/** Makes the tasks that a batch still owes, with its user's rights and budgets as they are now. It can be repeated. */
export async function startTasks(core: Core, batch: Row.Batch): Promise<void> {
  const { db } = core;
  if (!batch.json) return;
  const order: Order = JSON.parse(batch.json);
  const actor = asActor(await db.user.findUniqueOrThrow({ where: { id: batch.userId } }));
  const owed = await db.batchItem.findMany({ where: { batchId: batch.id, outcome: "pending" } });
  const repositories = await db.repository.findMany({
    where: { id: { in: owed.map(({ repositoryId }) => repositoryId) } },
    orderBy: { name: "asc" },
  });
  const keyPrefix = `${order.heartbeat ? HEARTBEAT_KEY : "batch:"}${batch.id}:`;
  const refusals = new Map<Row.Repository, string>();
  const creations = await pLimit(CHECKS_AT_ONCE).map(repositories, (repository) =>
    creationFor(core, actor, batch, order, repository, keyPrefix + repository.id).catch((err: unknown) => {
      if (!(err instanceof Failure)) core.log.error({ err, batch: batch.id }, "could not make a batch's task");
      refusals.set(repository, messageOf(err));
      return [];
    }),
  );
  await createTasks(core, batch.userId, creations.flat());
  await db.$transaction(async (tx) => {
    // By their keys, which also finds those that an earlier try made.
    await tx.$executeRaw`
      UPDATE "BatchItem" item SET outcome = 'started', "taskId" = task.id, reason = NULL FROM "Task" task
      WHERE "batchId" = ${batch.id} AND "userId" = ${batch.userId} AND "idempotencyKey" = ${keyPrefix} || item."repositoryId"`;
    for (const [repository, why] of refusals) await refuse(tx, batch, repository, why);
    await tx.batch.updateMany({ where: { id: batch.id }, data: { json: null } });
  });
}

async function creationFor(
  core: Core,
  actor: Actor | undefined,
  { userId, automationId, title }: Row.Batch,
  { options, heartbeat, readOutsider = false }: Order,
  repository: Row.Repository,
  idempotencyKey: string,
): Promise<Creation> {
  const { id: repositoryId, name } = repository;
  if (!actor) throw new Failure("forbidden", "Whoever it runs as may no longer use Drydock.");
  await requireRepository(core, actor, repositoryId, "write", name);
  if (isRetired(repository)) throw new Failure("bad_repository", `The name of ${name} is now another repository's.`);
  await requireBudget(core.db, { userId, repositoryId });

  const last = heartbeat ? await lastReport(core.db, automationId, repositoryId) : undefined;
  const creationIn = await checkChoices(core, actor, {
    ...options,
    prompt: heartbeat ? heartbeatPrompt(options.prompt, last?.summary) : options.prompt,
    idempotencyKey,
    task: { title, readOutsider: readOutsider || last?.readOutsider },
  });
  return creationIn(repositoryId);
}

/** Finishes the batches whose process ended before it had made all of their tasks. */
export async function resumeBatches(core: Core): Promise<void> {
  const abandoned = await core.db.batch.findMany({
    where: { items: { some: { outcome: "pending" } }, createdAt: { lt: new Date(Date.now() - MINUTE_MS) } },
    take: RESUMED_AT_ONCE,
  });
  for (const batch of abandoned) await startTasks(core, batch);
}
