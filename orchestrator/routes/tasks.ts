import type { FastifyInstance } from "fastify";
import type { Core } from "../../core/core.ts";
import { REPOSITORY_WANTED } from "../../core/database/wakeups.ts";
import { Failure } from "../../core/failure.ts";
import type { Actor } from "../../core/people/actor.ts";
import { listAttempts } from "../../core/tasks/attempts.ts";
import type { TaskChange } from "../../core/tasks/change.ts";
import { checkEnvironment, proposeSettings } from "../../core/tasks/environment-check.ts";
import {
  allowCi,
  approve,
  approvePublishing,
  cancel,
  changeAs,
  retry,
  sendMessage,
} from "../../core/tasks/operations.ts";
import { chooseAttempt, combineTasks, updateBranch } from "../../core/tasks/reshape.ts";
import { submitDemo, submitTask } from "../../core/tasks/submit.ts";
import { getTask, getTasks } from "../../core/tasks/views.ts";
import type { TaskWithPrompt } from "../../protocol/task.ts";
import { route } from "./route.ts";
import { transcriptRoutes } from "./transcripts.ts";

const MAX_KEY_LENGTH = 255;

export function taskRoutes(app: FastifyInstance, core: Core): void {
  const { db } = core;
  transcriptRoutes(app, core);

  route(app, "createTask", "user", async ({ actor, body, headers }) => {
    const idempotencyKey = headers["idempotency-key"]?.toString() || undefined;
    if (idempotencyKey && idempotencyKey.length > MAX_KEY_LENGTH) {
      throw new Failure("bad_request", `The Idempotency-Key is longer than ${MAX_KEY_LENGTH} characters.`);
    }
    return getTask(db, await submitTask(core, actor, { ...body, idempotencyKey }));
  });
  route(app, "combineTasks", "user", async ({ actor, body }) =>
    getTask(db, await combineTasks(core, actor, body.tasks)),
  );
  route(app, "checkEnvironment", "user", async ({ actor, body }) =>
    getTask(db, await checkEnvironment(core, actor, body)),
  );
  route(app, "proposeSettings", "user", async ({ actor, params }) =>
    getTask(db, await proposeSettings(core, actor, params.id)),
  );
  route(app, "warmRepository", "user", async ({ body }) => {
    const repository = await db.repository.findUnique({ where: { name: body.repo }, select: { id: true } });
    if (repository) await db.$executeRaw`SELECT pg_notify(${REPOSITORY_WANTED}, ${repository.id})`;
    return {};
  });
  route(app, "startDemo", "admin", async ({ actor }) => ({ items: await getTasks(db, await submitDemo(core, actor)) }));

  route(app, "getTask", "user", ({ params }) => getTask(db, params.id));
  route(app, "listAttempts", "user", async ({ params }) => ({ items: await listAttempts(db, params.id) }));

  const act = async (
    { actor, params }: { actor: Actor; params: { id: string } },
    work: (change: TaskChange) => Promise<void>,
  ): Promise<TaskWithPrompt> => {
    await changeAs(core, actor, params.id, work);
    return getTask(db, params.id);
  };
  route(app, "sendMessage", "user", async ({ actor, params, body }) =>
    getTask(db, await sendMessage(core, actor, params.id, body)),
  );
  route(app, "cancelTask", "user", (request) => act(request, cancel));
  route(app, "retryTask", "user", (request) => act(request, retry));
  route(app, "publishTask", "user", (request) =>
    act(request, (change) => approvePublishing(change, request.query.commit)),
  );
  route(app, "approveTask", "user", (request) => act(request, approve));
  route(app, "runCi", "user", (request) => act(request, allowCi));
  route(app, "updateBranch", "user", (request) => act(request, updateBranch));
  route(app, "chooseAttempt", "user", (request) =>
    act(request, (change) => chooseAttempt(change, request.body.attempt)),
  );
}
