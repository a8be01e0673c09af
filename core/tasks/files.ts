import type { ReviewFile } from "../../protocol/review.ts";
import type { Database, Row } from "../database/client.ts";
import { Failure } from "../failure.ts";
import { readArtifact } from "./artifacts.ts";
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

interface FilesQuery extends PageQuery {
  attempt?: number;
  commit?: string;
  since?: "base" | "run";
}

export async function listFiles(
  db: Database,
  taskId: string,
  { cursor, limit, attempt, commit, since }: FilesQuery,
): Promise<Page<ReviewFile> & { commit: string | null; filesSinceRun: number }> {
  const resultId = (await resultIdOf(db, taskId, attempt)) ?? "";
  const [rows, last] = await Promise.all([
    db.changedFile.findMany({
      where: { resultId, sinceRun: since === "run", index: { gte: Number(cursor ?? 0) } },
      omit: { resultId: true, sinceRun: true, patchOffset: true },
      orderBy: { index: "asc" },
      take: limit + 1,
    }),
    db.changedFile.findFirst({ where: { resultId }, orderBy: { index: "desc" }, select: { index: true } }),
  ]);
  // Read last, so that a checkpoint that took the result's place meanwhile is noticed.
  const result = await db.result.findUnique({ where: { id: resultId }, select: { commit: true, fileCount: true } });
  if (commit && result?.commit !== commit) throw resultMoved();
  return {
    items: rows.slice(0, limit),
    nextCursor: rows[limit]?.index.toString() ?? null,
    commit: result?.commit ?? null,
    filesSinceRun: last && result ? last.index + 1 - result.fileCount : 0,
  };
}

export function resultMoved(): Failure {
  return new Failure("conflict", "The task has a newer result than the one that you saw. Read that first.");
}

export async function findPatch(db: Database, taskId: string, patchId: string): Promise<Row.ChangedFile> {
  const [file] = await db.$queryRaw<Row.ChangedFile[]>`
    SELECT file.* FROM "Run" run
    JOIN "Attempt" attempt ON attempt."runId" = run.id
    JOIN "Result" result ON result."attemptId" = attempt.id,
    LATERAL (SELECT * FROM "ChangedFile" WHERE "resultId" = result.id AND "patchId" = ${patchId} LIMIT 1) file
    WHERE run."taskId" = ${taskId} ORDER BY run.id DESC LIMIT 1`;
  if (!file) throw new Failure("not_found", "No result of the task holds that change.");
  return file;
}

/** Fails if a checkpoint takes the result's place on the way, so that a part never passes for the whole. */
export async function* readPatch(db: Database, file: Row.ChangedFile): AsyncGenerator<Uint8Array> {
  const slice = { offset: file.patchOffset, length: file.patchBytes };
  let missing = file.patchBytes;
  for await (const bytes of readArtifact(db, file.resultId, file.sinceRun ? "patchSinceRun" : "patch", slice)) {
    missing -= bytes.length;
    yield bytes;
  }
  if (missing) throw resultMoved();
}

export async function readBlob(db: Database, taskId: string, id: string): Promise<Uint8Array> {
  const blob = await db.blob.findFirst({ where: { id, result: { attempt: { run: { taskId } } } } });
  if (!blob) throw new Failure("not_found", "That file was too large to be kept whole. The patch has its changes.");
  return blob.bytes;
}
