// Every list is cut down to the repositories that the actor may see.
import type { Counts, TaskFilter } from "../../protocol/api/listing.ts";
import { GROUPS, type Group } from "../../protocol/groups.ts";
import type { Task } from "../../protocol/task.ts";
import type { Core } from "../core.ts";
import { PLAN_ANEW } from "../database/client.ts";
import { Prisma } from "../database/generated/client.ts";
import { Failure } from "../failure.ts";
import { visibleRepositories } from "../people/access.ts";
import type { Actor } from "../people/actor.ts";
import { noSuchTask } from "./change.ts";
import { findRepository } from "./repositories.ts";
import { foundBy, idBeginsWith, newestFound } from "./search.ts";
import { getTasks, type Page, type PageQuery } from "./views.ts";

const { sql, join, raw } = Prisma;
const NAMED_CANDIDATES = 5;

export async function listTasks(
  core: Core,
  actor: Actor,
  { cursor, limit, search, ...filter }: Partial<TaskFilter> & PageQuery,
): Promise<Page<Task>> {
  const tasks = sql`${await matching(core, actor, filter)} ${cursor ? sql`AND number <= ${Number(cursor)}` : Prisma.empty}`;
  const rows = search?.trim()
    ? await newestFound(core.db, tasks, search.trim(), limit + 1)
    : await core.db.$queryRaw<{ id: string; number: number }[]>`
        SELECT id, number FROM ${tasks} ORDER BY number DESC LIMIT ${limit + 1}`;
  const ids = rows.slice(0, limit).map(({ id }) => id);
  return { items: (await getTasks(core.db, ids)).reverse(), nextCursor: rows[limit]?.number.toString() ?? null };
}

export async function countTasks(core: Core, actor: Actor, filter: TaskFilter): Promise<Counts> {
  const rows = await core.db.$queryRaw<{ group: Group; tasks: number }[]>`
    SELECT "group"::text, count(*)::int AS tasks FROM ${await matching(core, actor, filter)} GROUP BY task."group"`;
  const counts = GROUPS.map((group) => [group, rows.find((row) => row.group === group)?.tasks ?? 0]);
  return Object.fromEntries(counts) as Counts;
}

export async function resolveTask(core: Core, actor: Actor, prefix: string): Promise<string> {
  const [first, ...others] = await core.db.$queryRaw<{ id: string; title: string }[]>`
    SELECT id, title FROM ${await matching(core, actor, { archived: "any" })} AND ${idBeginsWith(prefix)}
    ORDER BY id LIMIT ${NAMED_CANDIDATES}`;
  if (!first) throw noSuchTask(prefix);
  if (others.length === 0) return first.id;
  const named = [first, ...others].map(({ id, title }) => `${id} (${title})`).join(", ");
  throw new Failure("conflict", `More than one task's id begins with ${prefix}, such as ${named}.`);
}

/** What follows FROM in a query of the matching tasks, as `task`. It ends in a WHERE clause, which AND can extend. */
export async function matching(core: Core, actor: Actor, filter: Partial<TaskFilter>): Promise<Prisma.Sql> {
  const { status, group, repo, search, archived = "false", mine } = filter;
  const repositories = repo
    ? [(await findRepository(core, actor, repo, "read")).id]
    : await visibleRepositories(core, actor);
  const conditions = [
    archived === "any" ? sql`TRUE` : archived === "true" ? sql`archived` : sql`NOT archived`,
    repositories && sql`"repositoryId" = ANY(${repositories}::text[])`,
    status && sql`status = ANY(${status}::"Status"[])`,
    // Only `=` lets the index give the order too.
    group && (group.length === 1 ? sql`"group" = ${group[0]}::"Group"` : sql`"group" = ANY(${group}::"Group"[])`),
    mine && sql`"userId" = ${actor.id}`,
    search?.trim() && foundBy(search.trim()),
  ].filter((condition) => typeof condition === "object");
  // A plan that suits a large group would read every task for an empty one, or for a member who sees few.
  return sql`${raw(PLAN_ANEW)} "Task" AS task WHERE ${join(conditions, " AND ")}`;
}
