import type { TaskEvent } from "../../protocol/events.ts";
import type { HistoryQuery } from "../../protocol/review.ts";
import type { Database, Row } from "../database/client.ts";
import { Prisma } from "../database/generated/client.ts";
import { noSuchTask } from "./change.ts";

const UNLIMITED = 2 ** 31 - 1;

interface History {
  items: TaskEvent[];
  more: boolean;
}

/** One end of a range of events, oldest first. What it costs does not depend on how many the task has. */
export async function readHistory(db: Database, taskId: string, query: HistoryQuery): Promise<History> {
  const { after, from, limit } = query;
  // Events are numbered without gaps, so a follower, who asks after every step, is served by one query.
  if (from !== "newest" && query.attempt === undefined) {
    const before = Math.min(query.before ?? UNLIMITED, after + limit + 2);
    const page = await readRange(db, taskId, { ...query, before });
    if (page.items.length) return page;
  }

  const task = await db.task.findUnique({ where: { id: taskId }, select: { lastEvent: true } });
  if (!task) throw noSuchTask(taskId);
  const before = Math.min(query.before ?? UNLIMITED, task.lastEvent + 1);

  // PostgreSQL takes a task to have few events, and may sort all in range before it applies a limit. So the range is
  // kept short, and widened only if other attempts' events leave the page unfilled.
  for (let span = limit + 2; ; span *= 8) {
    const range =
      from === "newest"
        ? { after: Math.max(after, before - span), before }
        : { after, before: Math.min(before, after + span) };
    const page = await readRange(db, taskId, { ...query, ...range });
    if (page.more || span >= before - after) return page;
  }
}

async function readRange(
  db: Database,
  taskId: string,
  { after, before, from, attempt, limit, maxBytes = UNLIMITED }: HistoryQuery,
): Promise<History> {
  const order = Prisma.raw(from === "newest" ? "seq DESC" : "seq");
  // Rows past a limit come without their text, only to show that there are more.
  const rows = await db.$queryRaw<(Omit<Row.Event, "json"> & { json: string | null })[]>`
    SELECT seq, at, attempt, CASE
      WHEN count(*) OVER taken <= ${limit} AND sum(octet_length(json)) OVER taken - octet_length(json) < ${maxBytes}
      THEN json END AS json
    FROM (
      SELECT * FROM "Event"
      WHERE "taskId" = ${taskId} AND seq > ${after} AND seq < ${before}
        AND (attempt = ${attempt ?? null}::int) IS NOT FALSE
      ORDER BY ${order} LIMIT ${limit + 1}
    ) page
    WINDOW taken AS (ORDER BY ${order})
    ORDER BY seq`;
  const items = rows.flatMap(({ at, json, ...row }): TaskEvent[] =>
    json === null ? [] : [{ ...row, at: at.toISOString(), ...JSON.parse(json) }],
  );
  return { items, more: rows.length > items.length };
}
