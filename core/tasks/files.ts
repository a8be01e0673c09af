import type { ChangedFile } from "../../protocol/task.ts";
import type { Database } from "../database/client.ts";
import { latestAttempts } from "./attempts.ts";
import { noSuchTask } from "./change.ts";
import type { Page, PageQuery } from "./views.ts";

/** The id of the result that a task shows, or that one attempt of the agent's latest run made. */
export async function resultIdOf(db: Database, id: string, attempt?: number): Promise<string | null> {
  const task = await db.task.findUnique({ where: { id }, select: { resultId: true } });
  if (!task) throw noSuchTask(id);
  if (attempt === undefined) return task.resultId;
  return (await latestAttempts(db, id)).find(({ number }) => number === attempt)?.result?.id ?? null;
}

export async function listFiles(
  db: Database,
  taskId: string,
  { cursor, limit, attempt }: PageQuery & { attempt?: number },
): Promise<Page<ChangedFile>> {
  const rows = await db.changedFile.findMany({
    where: { resultId: (await resultIdOf(db, taskId, attempt)) ?? "", index: { gte: Number(cursor ?? 0) } },
    omit: { resultId: true, patchOffset: true },
    orderBy: { index: "asc" },
    take: limit + 1,
  });
  return { items: rows.slice(0, limit), nextCursor: rows[limit]?.index.toString() ?? null };
}
