import { Readable } from "node:stream";
import type { FastifyInstance } from "fastify";
import type { ZodTypeProvider } from "fastify-type-provider-zod";
import { z } from "zod";
import type { Core } from "../../core/core.ts";
import { findPatch, readBlob, readPatch } from "../../core/tasks/files.ts";
import { TaskParams } from "../../protocol/api.ts";
import { ImageType, ObjectId } from "../../protocol/review.ts";

const TEXT = "text/plain; charset=utf-8";

/** An agent wrote these bytes. Opened as a page they are saved, and if a browser shows them anyway nothing runs. */
const INERT = {
  "content-disposition": "attachment",
  "content-security-policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:",
};

const patch = {
  summary: "One file's patch, by the `patchId` in the list of files.",
  params: TaskParams.extend({ patchId: z.string().regex(/^[0-9a-f]{32}$/, "That is not a `patchId`.") }),
};

const blob = {
  summary: "A changed image, or a changed text as it now is, by its `oldBlob` or `newBlob` in the list of files.",
  params: TaskParams.extend({ blob: ObjectId }),
  querystring: z.object({ type: ImageType.optional().describe("Default: plain text.") }),
};

export function fileContentRoutes(app: FastifyInstance, { db }: Core): void {
  const typed = app.withTypeProvider<ZodTypeProvider>();
  const config = { access: "user" } as const;

  typed.get("/api/v1/tasks/:id/patches/:patchId", { config, schema: patch }, async ({ params }, reply) => {
    const file = await findPatch(db, params.id, params.patchId);
    return reply
      .type(TEXT)
      .headers(INERT)
      .send(Readable.from(readPatch(db, file), { objectMode: false }));
  });

  typed.get("/api/v1/tasks/:id/blobs/:blob", { config, schema: blob }, async ({ params, query }, reply) => {
    const bytes = await readBlob(db, params.id, params.blob);
    return reply
      .type(query.type ?? TEXT)
      .headers(INERT)
      .send(bytes);
  });
}
