import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import type { z } from "zod";
import { type Api, ApiError, api, type Operation } from "../../protocol/api.ts";
import type { Access } from "../access/rules.ts";

type Parsed<Op, Key extends string> = Op extends Record<Key, z.ZodType> ? z.output<Op[Key]> : unknown;
type Request<Op> = FastifyRequest<{
  Params: Parsed<Op, "params">;
  Querystring: Parsed<Op, "query">;
  Body: Parsed<Op, "body">;
}>;

/** Serves one call of the API's table, which gives its address, its schemas and its types. */
export function route<Name extends keyof Api>(
  app: FastifyInstance,
  name: Name,
  access: Access,
  handle: (request: Request<Api[Name]>, reply: FastifyReply) => Promise<z.input<Api[Name]["response"]>>,
): void {
  const { method, path, summary, status = 200, params, query, body, bodyLimit, response }: Operation = api[name];
  const inputs = Object.entries({ params, querystring: query, body }).filter(([, schema]) => schema);
  app.route({
    method,
    url: path,
    bodyLimit,
    config: { access },
    schema: {
      operationId: name,
      summary,
      ...Object.fromEntries(inputs),
      response: { [status]: response, default: ApiError },
    },
    handler: (request, reply) => handle(request as Request<Api[Name]>, reply.status(status)),
  });
}
