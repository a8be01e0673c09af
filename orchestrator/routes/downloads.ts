import { Readable } from "node:stream";
import type { FastifyInstance } from "fastify";
import type { ZodTypeProvider } from "fastify-type-provider-zod";
import type { Core } from "../../core/core.ts";
import type { Row } from "../../core/database/client.ts";
import { Failure } from "../../core/failure.ts";
import { readArtifact, type Slice } from "../../core/tasks/artifacts.ts";
import { resultIdOf } from "../../core/tasks/files.ts";
import { DiffQuery, type Download, downloads, TaskParams } from "../../protocol/api.ts";

const ARTIFACTS: Record<Download, Row.Artifact> = { diff: "patch", "test-log": "testLog", "left-out": "leftOut" };

export function downloadRoutes(app: FastifyInstance, { db }: Core): void {
  const partOf = async (resultId: string, index: number): Promise<Slice> => {
    const file = await db.changedFile.findUnique({ where: { resultId_index: { resultId, index } } });
    if (!file) throw new Failure("not_found", `The result has no file number ${index}.`);
    return { offset: file.patchOffset, length: file.patchBytes };
  };

  for (const [name, summary] of Object.entries(downloads)) {
    const artifact = ARTIFACTS[name as Download];
    const schema = {
      summary,
      params: TaskParams,
      querystring: DiffQuery,
    };
    app
      .withTypeProvider<ZodTypeProvider>()
      .get(`/api/v1/tasks/:id/${name}`, { schema }, async ({ params, query }, reply) => {
        const resultId = await resultIdOf(db, params.id, query.attempt);
        if (!resultId) throw new Failure("not_found", "The task has no result yet.");
        const slice = artifact === "patch" && query.file !== undefined ? await partOf(resultId, query.file) : undefined;
        return reply
          .type("text/plain; charset=utf-8")
          .send(Readable.from(readArtifact(db, resultId, artifact, slice), { objectMode: false }));
      });
  }
}
