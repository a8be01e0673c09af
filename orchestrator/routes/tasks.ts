import type { FastifyInstance } from "fastify";
import type { Core } from "../../core/core.ts";
import { Failure } from "../../core/failure.ts";
import { readEvents } from "../../core/tasks/event-log.ts";
import { cancelTask, retryTask, sendMessage, submitDemo, submitTask } from "../../core/tasks/operations.ts";
import { getTask, getTasks, listFiles, listTasks, resultIdOf } from "../../core/tasks/views.ts";
import { route } from "./route.ts";

const MAX_KEY_LENGTH = 255;

export function taskRoutes(app: FastifyInstance, core: Core): void {
  const { db } = core;

  route(app, "createTask", "user", async ({ actor, body, headers }) => {
    const idempotencyKey = headers["idempotency-key"]?.toString() || undefined;
    if (idempotencyKey && idempotencyKey.length > MAX_KEY_LENGTH) {
      throw new Failure("bad_request", `The Idempotency-Key is longer than ${MAX_KEY_LENGTH} characters.`);
    }
    return getTask(db, await submitTask(core, actor, { ...body, idempotencyKey }));
  });
  route(app, "startDemo", "admin", async ({ actor }) => ({ items: await getTasks(db, await submitDemo(core, actor)) }));

  route(app, "listTasks", "user", ({ query }) => listTasks(db, query));
  route(app, "getTask", "user", ({ params }) => getTask(db, params.id));
  route(app, "listFiles", "user", ({ params, query }) => listFiles(db, params.id, query));
  route(app, "listEvents", "user", async ({ params, query }) => {
    const [items] = await Promise.all([readEvents(db, params.id, query.after, query.limit), resultIdOf(db, params.id)]);
    return { items };
  });

  route(app, "sendMessage", "user", async ({ actor, params, body }) => {
    await sendMessage(core, actor, params.id, body.prompt);
    return getTask(db, params.id);
  });
  route(app, "cancelTask", "user", async ({ actor, params }) => {
    await cancelTask(core, actor, params.id);
    return getTask(db, params.id);
  });
  route(app, "retryTask", "user", async ({ actor, params }) => {
    await retryTask(core, actor, params.id);
    return getTask(db, params.id);
  });
}
