import { Readable } from "node:stream";
import type { FastifyInstance } from "fastify";
import type { ZodTypeProvider } from "fastify-type-provider-zod";
import type { Core } from "../../core/core.ts";
import type { Database } from "../../core/database/client.ts";
import { Failure } from "../../core/failure.ts";
import { readArtifact } from "../../core/tasks/artifacts.ts";
import { readPatch, resultIdOf } from "../../core/tasks/files.ts";
import { DiffQuery, type Download, downloads, TaskParams } from "../../protocol/api.ts";
import { jsonLine } from "../../protocol/json-lines.ts";

const TEXT = "text/plain; charset=utf-8";
const BYTES = "application/octet-stream";

type Reader = (db: Database, resultId: string, file?: number) => AsyncIterable<Uint8Array>;

const SOURCES: Record<Download, { type: string; read: Reader }> = {
  diff: { type: TEXT, read: readDiff },
  "test-log": { type: TEXT, read: (db, resultId) => readArtifact(db, resultId, "testLog") },
  "left-out": { type: TEXT, read: (db, resultId) => readArtifact(db, resultId, "leftOut") },
  bundle: { type: BYTES, read: (db, resultId) => readArtifact(db, resultId, "bundle") },
  lfs: { type: BYTES, read: readLfs },
};

export function downloadRoutes(app: FastifyInstance, { db }: Core): void {
  for (const [name, summary] of Object.entries(downloads)) {
    const { type, read } = SOURCES[name as Download];
    const schema = { summary, params: TaskParams, querystring: DiffQuery };
    app
      .withTypeProvider<ZodTypeProvider>()
      .get(`/api/v1/tasks/:id/${name}`, { schema, config: { access: "user" } }, async ({ params, query }, reply) => {
        const resultId = await resultIdOf(db, params.id, query.attempt);
        if (!resultId) throw new Failure("not_found", "The task has no result yet.");
        return reply.type(type).send(Readable.from(read(db, resultId, query.file), { objectMode: false }));
      });
  }
}

async function* readDiff(db: Database, resultId: string, index?: number): AsyncGenerator<Uint8Array> {
  if (index === undefined) return yield* readArtifact(db, resultId, "patch");
  const file = await db.changedFile.findUnique({ where: { resultId_index: { resultId, index } } });
  if (!file) throw new Failure("not_found", `The result has no file number ${index}.`);
  yield* readPatch(db, file);
}

async function* readLfs(db: Database, resultId: string): AsyncGenerator<Uint8Array> {
  const { lfsSizes } = await db.result.findUniqueOrThrow({ where: { id: resultId }, select: { lfsSizes: true } });
  yield Buffer.from(jsonLine(lfsSizes));
  yield* readArtifact(db, resultId, "lfs");
}
