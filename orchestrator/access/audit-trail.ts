import type { FastifyInstance, FastifyRequest } from "fastify";
import type { Core } from "../../core/core.ts";
import { DAY_MS, MINUTE_MS } from "../../core/deadline.ts";
import { audit } from "../../core/people/audit.ts";
import { every, type Stoppable } from "../../core/periodic.ts";
import { isReading, ruleOf } from "./rules.ts";

const SWEEP_MS = 60 * MINUTE_MS;
const REFUSALS = [402, 403];
/** A hint that changes nothing, and MCP, whose tools each make a call of their own. */
const UNRECORDED = ["warmRepository", "POST /mcp"];
/** All that is taken from a query or a body. The rest may be a prompt or a secret. */
const RECORDED_FIELDS = [
  ...["repo", "repos", "name", "login", "host", "model", "issue", "attempt"],
  ...["action", "state", "role", "dollars", "shared", "approved", "enabled", "mentions", "holdForReview", "tasks"],
];

declare module "fastify" {
  interface FastifyRequest {
    /** For the audit log, where a handler knows a better name than the ids in its path. */
    subject?: string;
    createdId?: string;
  }
}

/** Records every change, every terminal that is opened, and every such call that is refused to someone known. */
export function auditTrail(app: FastifyInstance, core: Core): void {
  app.decorateRequest("subject").decorateRequest("createdId");

  const record = async (request: FastifyRequest, refused: boolean): Promise<void> => {
    const { schema, url } = request.routeOptions;
    const action = schema?.operationId ?? `${request.method} ${url}`;
    if (!request.actor || UNRECORDED.includes(action)) return;
    await audit(core, request.actor, { action, target: targetOf(request), refused });
  };
  const changes = (request: FastifyRequest): boolean => !isReading(request) || ruleOf(request) === "writer";

  app.addHook("preSerialization", async (request, reply, payload: { id?: string } | null) => {
    if (reply.statusCode === 201) request.createdId = payload?.id;
  });
  // A WebSocket that is accepted has no response.
  app.addHook("preHandler", async (request) => {
    if (request.ws && changes(request)) await record(request, false);
  });
  app.addHook("onSend", async (request, { statusCode }) => {
    const refused = REFUSALS.includes(statusCode);
    // Not waited for, and not left to `onResponse`, which a client could dodge by hanging up.
    if (changes(request) && (statusCode < 400 || refused)) void record(request, refused);
  });
}

function targetOf({ subject, createdId, params, query, body }: FastifyRequest): string {
  const given: Record<string, unknown> = { ...(query as object), ...(body as object) };
  const fields = RECORDED_FIELDS.filter((name) => given[name] !== undefined).map((name) => `${name}=${given[name]}`);
  const ids = subject ? [subject] : [...Object.values(params as object), createdId];
  return [...ids, ...fields].filter(Boolean).join(" ");
}

export function sweepExpired({ config, db, log }: Core): Stoppable {
  return every(SWEEP_MS, log, async () => {
    await db.session.deleteMany({ where: { expiresAt: { lt: new Date() } } });
    await db.auditEntry.deleteMany({ where: { at: { lt: new Date(Date.now() - config.auditDays * DAY_MS) } } });
  });
}
