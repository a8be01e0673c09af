import type { FastifyInstance } from "fastify";
import type { ZodTypeProvider } from "fastify-type-provider-zod";
import type { Core } from "../../core/core.ts";
import { readImage } from "../../core/tasks/images.ts";
import { recordingOf } from "../../core/transcript/recording.ts";
import { requestOf } from "../../core/transcript/requests.ts";
import { count, TaskParams } from "../../protocol/api/operation.ts";
import { route } from "./route.ts";

export function transcriptRoutes(app: FastifyInstance, core: Core): void {
  route(app, "getRequest", "user", ({ params }) => requestOf(core, params.id, params.seq));
  route(app, "getRecording", "user", ({ params, query }) => recordingOf(core.db, params.id, query.attempt));

  const schema = { summary: "An image that came with a message.", params: TaskParams.extend({ number: count }) };
  app
    .withTypeProvider<ZodTypeProvider>()
    .get("/api/v1/tasks/:id/images/:number", { schema, config: { access: "user" } }, async ({ params }, reply) => {
      const { mediaType, bytes } = await readImage(core.db, params.id, params.number);
      return reply.type(mediaType).send(bytes);
    });
}
