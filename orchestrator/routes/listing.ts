import type { FastifyInstance } from "fastify";
import type { Core } from "../../core/core.ts";
import { listTasks } from "../../core/tasks/views.ts";
import { route } from "./route.ts";

export function listingRoutes(app: FastifyInstance, core: Core): void {
  route(app, "listTasks", "user", ({ query }) => listTasks(core.db, query));
}
