import type { Batch, BatchSummary } from "../../protocol/api/batches.ts";
import type { Core } from "../core.ts";
import type { Row } from "../database/client.ts";
import { Failure } from "../failure.ts";
import { loginsOf, repositoryNames } from "../names.ts";
import { visibleRepositories } from "../people/access.ts";
import type { Actor } from "../people/actor.ts";
import { getTasks, type Page, type PageQuery } from "../tasks/views.ts";

type BatchRow = Omit<Row.Batch, "json"> & { items: Row.BatchItem[] };

/** A batch is shown to whoever it ran as and to admins, with only the repositories that they may still read. */
async function findBatches(
  core: Core,
  actor: Actor,
  where: Row.Prisma.BatchWhereInput,
  take: number,
): Promise<BatchRow[]> {
  return core.db.batch.findMany({
    where: { ...where, userId: actor.role === "admin" ? undefined : actor.id },
    omit: { json: true },
    include: { items: { where: { repositoryId: { in: await visibleRepositories(core, actor) } } } },
    orderBy: { number: "desc" },
    take,
  });
}

export async function listBatches(
  core: Core,
  actor: Actor,
  { automation, cursor, limit }: PageQuery & { automation?: string },
): Promise<Page<BatchSummary>> {
  const where = { automationId: automation ?? null, number: cursor ? { lte: Number(cursor) } : undefined };
  const rows = await findBatches(core, actor, where, limit + 1);
  const logins = await loginsOf(
    core.db,
    rows.map(({ userId }) => userId),
  );
  return {
    items: rows.slice(0, limit).map((row) => summarise(row, logins)),
    nextCursor: rows[limit]?.number.toString() ?? null,
  };
}

export async function getBatch(core: Core, actor: Actor, id: string): Promise<Batch> {
  const { db } = core;
  const [row] = await findBatches(core, actor, { id }, 1);
  if (!row) throw new Failure("not_found", `There is no batch ${id}.`);
  const [logins, names, tasks] = await Promise.all([
    loginsOf(db, [row.userId]),
    repositoryNames(
      db,
      row.items.map(({ repositoryId }) => repositoryId),
    ),
    getTasks(
      db,
      row.items.flatMap(({ taskId }) => taskId ?? []),
    ),
  ]);
  const items = row.items.map(({ repositoryId, outcome, reason, taskId }) => ({
    repo: names.get(repositoryId) ?? "",
    outcome,
    reason,
    task: tasks.find((task) => task.id === taskId) ?? null,
  }));
  return { ...summarise(row, logins), items: items.sort((a, b) => a.repo.localeCompare(b.repo)) };
}

function summarise(
  { id, title, trigger, automationId, userId, createdAt, items }: BatchRow,
  logins: Map<string, string>,
): BatchSummary {
  const counts = { pending: 0, started: 0, skipped: 0, failed: 0 };
  for (const { outcome } of items) counts[outcome]++;
  const { reason = null } =
    items.find(({ outcome }) => outcome === "failed") ?? items.find((item) => item.reason) ?? {};
  return {
    id,
    title,
    trigger,
    automationId,
    submitter: logins.get(userId) ?? "",
    createdAt: createdAt.toISOString(),
    counts,
    reason,
  };
}
