import type { FastifyInstance } from "fastify";
import type { Core } from "../../core/core.ts";
import { changeTasks } from "../../core/tasks/bulk.ts";
import { countTasks, listTasks, resolveTask } from "../../core/tasks/listing.ts";
import { getTimeline } from "../../core/tasks/timeline.ts";
import { getTasks } from "../../core/tasks/views.ts";
import { repositoryRoutes } from "./repositories.ts";
import { route } from "./route.ts";

export function listingRoutes(app: FastifyInstance, core: Core): void {
  repositoryRoutes(app, core);
  route(app, "listTasks", "user", ({ actor, query }) => listTasks(core, actor, query));
  route(app, "countTasks", "user", ({ actor, query }) => countTasks(core, actor, query));
  route(app, "resolveTask", "user", async ({ actor, params }) => ({
    id: await resolveTask(core, actor, params.prefix),
  }));
  route(app, "getTimeline", "user", ({ actor, query }) => getTimeline(core, actor, query));
  route(app, "changeTasks", "user", async ({ actor, body }) => {
    const { changed, refused } = await changeTasks(core, actor, body.action, body.tasks);
    return { items: await getTasks(core.db, changed), refused };
  });
}
