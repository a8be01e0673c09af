import type { FastifyError, FastifyReply, FastifyRequest } from "fastify";
import { Failure } from "../core/failure.ts";
import type { ApiError } from "../protocol/api.ts";
import { TooManyRequests } from "./access/limits.ts";

/** Any other failure is 422: the request was understood, but what it names does not work. */
const STATUSES: Record<string, number> = {
  bad_repository: 400,
  bad_request: 400,
  unauthorized: 401,
  budget_spent: 402,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  too_many_requests: 429,
  github_unreachable: 502,
  not_ready: 503,
};

export function sendError(error: FastifyError, request: FastifyRequest, reply: FastifyReply): FastifyReply {
  const send = (status: number, body: ApiError): FastifyReply =>
    reply.status(status).type("application/json").send(body);
  if (error.code === "unauthorized") reply.header("www-authenticate", "Bearer");
  if (error instanceof TooManyRequests) reply.header("retry-after", error.seconds);
  if (error instanceof Failure) return send(STATUSES[error.code] ?? 422, { code: error.code, message: error.message });
  if (error.validation) {
    // Drydock's own messages are sentences that name their field. The others need the field in front.
    const problems = error.validation.map(({ instancePath, message = "" }) =>
      message.endsWith(".") ? message : `${instancePath.slice(1) || error.validationContext}: ${message}.`,
    );
    return send(400, { code: "bad_request", message: problems.join(" ") });
  }
  if (error.statusCode && error.statusCode < 500)
    return send(error.statusCode, { code: "bad_request", message: error.message });

  request.log.error({ err: error }, "a request failed unexpectedly");
  return send(500, { code: "internal", message: "Drydock itself failed. The server's log has the details." });
}
