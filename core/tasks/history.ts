import type { TaskEvent } from "../../protocol/events.ts";
import type { HistoryQuery } from "../../protocol/review.ts";
import type { Database, Row } from "../database/client.ts";
import { Prisma } from "../database/generated/client.ts";

const MAX_SEQ = 2 ** 31 - 1;

/** One end of a range of events, oldest first. What it costs does not depend on how many the task has. */
export async function readHistory(
  db: Database,
  taskId: string,
  { after, before = MAX_SEQ, from, attempt, limit, maxBytes = MAX_SEQ }: HistoryQuery,
): Promise<{ items: TaskEvent[]; more: boolean }> {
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
