import type { ChangedFile, DiffSize, Task, TaskWithPrompt } from "../../protocol/task.ts";
import type { Database, Row } from "../database/client.ts";
import { noSuchTask } from "./change.ts";
import { proofOf } from "./proof.ts";

const include = { repository: true, result: true } as const;
type TaskRow = Row.Prisma.TaskGetPayload<{ include: typeof include }>;

export interface PageQuery {
  cursor?: string;
  limit: number;
}

export interface Page<Item> {
  items: Item[];
  nextCursor: string | null;
}

export async function getTask(db: Database, id: string): Promise<TaskWithPrompt> {
  const row = await db.task.findUnique({
    where: { id },
    include: { ...include, messages: { orderBy: { id: "asc" }, take: 1 } },
  });
  if (!row) throw noSuchTask(id);
  return { ...toTask(row), prompt: row.messages[0]?.text ?? "" };
}

export async function getTasks(db: Database, ids: string[]): Promise<Task[]> {
  return (await db.task.findMany({ where: { id: { in: ids } }, orderBy: { number: "asc" }, include })).map(toTask);
}

export async function listTasks(db: Database, { cursor, limit }: PageQuery): Promise<Page<Task>> {
  const where = cursor ? { number: { lte: Number(cursor) } } : {};
  const rows = await db.task.findMany({ where, orderBy: { number: "desc" }, take: limit + 1, include });
  return { items: rows.slice(0, limit).map(toTask), nextCursor: rows[limit]?.number.toString() ?? null };
}

/** The id of the result that a task shows, if it has one. */
export async function resultIdOf(db: Database, id: string): Promise<string | null> {
  const task = await db.task.findUnique({ where: { id }, select: { resultId: true } });
  if (!task) throw noSuchTask(id);
  return task.resultId;
}

export async function listFiles(
  db: Database,
  taskId: string,
  { cursor, limit }: PageQuery,
): Promise<Page<ChangedFile>> {
  const rows = await db.changedFile.findMany({
    where: { resultId: (await resultIdOf(db, taskId)) ?? "", index: { gte: Number(cursor ?? 0) } },
    omit: { resultId: true, patchOffset: true },
    orderBy: { index: "asc" },
    take: limit + 1,
  });
  return { items: rows.slice(0, limit), nextCursor: rows[limit]?.index.toString() ?? null };
}

export function diffSizeOf({ fileCount, additions, deletions }: Row.Result): DiffSize {
  return { files: fileCount, additions, deletions };
}

function toTask({ result, ...task }: TaskRow): Task {
  return {
    id: task.id,
    repo: task.repository.name,
    base: task.base,
    title: task.title,
    status: task.status,
    step: task.step,
    model: task.model,
    attempts: task.attempts,
    error: task.error,
    errorCode: task.errorCode,
    result: result && {
      baseCommit: result.baseCommit,
      commit: result.commit,
      branch: task.branch,
      pullRequestUrl: task.pullRequestUrl,
      summary: result.summary,
      proof: proofOf(result),
      diff: diffSizeOf(result),
      leftOut: result.leftOut,
    },
    lastEvent: task.lastEvent,
    createdAt: task.createdAt.toISOString(),
    startedAt: task.startedAt?.toISOString() ?? null,
    endedAt: task.endedAt?.toISOString() ?? null,
  };
}
