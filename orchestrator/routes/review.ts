import type { FastifyInstance } from "fastify";
import type { Core } from "../../core/core.ts";
import { readEvents } from "../../core/tasks/event-log.ts";
import { listFiles, resultIdOf } from "../../core/tasks/files.ts";
import { changeAs } from "../../core/tasks/operations.ts";
import { leaveOutFiles } from "../../core/tasks/reshape.ts";
import { getTask } from "../../core/tasks/views.ts";
import { fileContentRoutes } from "./file-contents.ts";
import { route } from "./route.ts";

export function reviewRoutes(app: FastifyInstance, core: Core): void {
  const { db } = core;
  fileContentRoutes(app, core);
  route(app, "listFiles", "user", ({ params, query }) => listFiles(db, params.id, query));
  route(app, "listEvents", "user", async ({ params, query }) => {
    const [items] = await Promise.all([readEvents(db, params.id, query.after, query.limit), resultIdOf(db, params.id)]);
    return { items };
  });
  route(app, "leaveOutFiles", "user", async ({ actor, params, body }) => {
    await changeAs(core, actor, params.id, (change) => leaveOutFiles(change, body.paths));
    return getTask(db, params.id);
  });
}
