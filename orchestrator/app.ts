import cookie from "@fastify/cookie";
import helmet from "@fastify/helmet";
import swagger from "@fastify/swagger";
import websocket from "@fastify/websocket";
import fastify, { type FastifyBaseLogger, type FastifyInstance } from "fastify";
import { jsonSchemaTransform, serializerCompiler, validatorCompiler } from "fastify-type-provider-zod";
import type { Core } from "../core/core.ts";
import { version } from "../core/package.ts";
import { type Stoppable, together } from "../core/periodic.ts";
import { auditTrail, sweepExpired } from "./access/audit-trail.ts";
import { guard } from "./access/guard.ts";
import { Identity } from "./access/identity.ts";
import { withAccessRule } from "./access/rules.ts";
import { registerSessions } from "./access/sessions.ts";
import { isBehindTls, trustedProxies } from "./access/site.ts";
import { automationRoutes } from "./automations/routes.ts";
import { sendError } from "./errors.ts";
import { startGitHubWork } from "./github/start.ts";
import { startNotifications } from "./notifications/start.ts";
import { connectionRoutes } from "./routes/connections.ts";
import { dashboardRoutes } from "./routes/dashboard.ts";
import { downloadRoutes } from "./routes/downloads.ts";
import { environmentRoutes } from "./routes/environments.ts";
import { eventStreamRoute } from "./routes/event-stream.ts";
import { githubRoutes } from "./routes/github.ts";
import { knowledgeRoutes } from "./routes/knowledge.ts";
import { listingRoutes } from "./routes/listing.ts";
import { liveRoute } from "./routes/live.ts";
import { mcpRoutes } from "./routes/mcp.ts";
import { monitoringRoutes, type Probes } from "./routes/monitoring.ts";
import { notificationRoutes } from "./routes/notifications.ts";
import { peopleRoutes } from "./routes/people.ts";
import { reviewRoutes } from "./routes/review.ts";
import { sessionRoutes } from "./routes/session.ts";
import { taskRoutes } from "./routes/tasks.ts";
import { terminalRoutes } from "./routes/terminal.ts";

const CONTENT_SECURITY_POLICY = {
  useDefaults: false,
  directives: {
    defaultSrc: ["'self'"],
    styleSrc: ["'self'", "'unsafe-inline'"],
    imgSrc: ["'self'", "data:"],
    baseUri: ["'none'"],
    frameAncestors: ["'none'"],
  },
};

export async function createApp(core: Core, adminToken: string, probes: Probes): Promise<FastifyInstance> {
  const app = fastify({
    loggerInstance: core.log as FastifyBaseLogger,
    forceCloseConnections: true,
    trustProxy: trustedProxies(core.config),
  });
  app.setValidatorCompiler(validatorCompiler).setSerializerCompiler(serializerCompiler).setErrorHandler(sendError);
  // Many clients send a JSON content type with every call, also with those that have no body.
  const parseJson = app.getDefaultJsonParser("error", "error");
  app.addContentTypeParser("application/json", { parseAs: "string" }, (request, body: string, done) =>
    body ? parseJson(request, body, done) : done(null),
  );

  await app.register(helmet, {
    contentSecurityPolicy: CONTENT_SECURITY_POLICY,
    hsts: isBehindTls(core.config) && { includeSubDomains: false },
    referrerPolicy: { policy: "same-origin" },
  });
  await app.register(cookie);
  await registerSessions(app, core.db, adminToken);
  await app.register(websocket, { options: { maxPayload: 1024 } });
  await app.register(swagger, {
    transform: (route) => withAccessRule(jsonSchemaTransform(route), route.route.config?.access),
    openapi: {
      openapi: "3.1.0",
      info: { title: "Drydock", version },
      components: { securitySchemes: { token: { type: "http", scheme: "bearer" } } },
      security: [{ token: [] }],
    },
  });

  guard(app, core, await Identity.open(core.db, adminToken));
  auditTrail(app, core);
  sessionRoutes(app, core);
  peopleRoutes(app, core);
  taskRoutes(app, core);
  listingRoutes(app, core);
  reviewRoutes(app, core);
  terminalRoutes(app, core);
  knowledgeRoutes(app, core);
  downloadRoutes(app, core);
  eventStreamRoute(app, core);
  liveRoute(app, core);
  connectionRoutes(app, core);
  notificationRoutes(app, core);
  environmentRoutes(app, core);
  await githubRoutes(app, core);
  await automationRoutes(app, core);
  mcpRoutes(app, core);
  monitoringRoutes(app, core, probes);
  app.get("/api/v1/openapi.json", { config: { access: "user" }, schema: { summary: "This document." } }, async () =>
    app.swagger(),
  );
  await dashboardRoutes(app);

  let chores: Stoppable | undefined;
  app.addHook("onListen", async () => {
    chores = together(startGitHubWork(core), startNotifications(core), sweepExpired(core));
  });
  app.addHook("onClose", async () => chores?.stop());
  return app;
}
