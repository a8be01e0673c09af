import type { FastifyInstance } from "fastify";
import type { Core } from "../../core/core.ts";
import { listFiles } from "../../core/tasks/files.ts";
import { readHistory } from "../../core/tasks/history.ts";
import { changeAs } from "../../core/tasks/operations.ts";
import { getPullRequest, markReady, mergePullRequest } from "../../core/tasks/pull-request.ts";
import { findRepository } from "../../core/tasks/repositories.ts";
import { leaveOutFiles } from "../../core/tasks/reshape.ts";
import { getTask } from "../../core/tasks/views.ts";
import { fileContentRoutes } from "./file-contents.ts";
import { route } from "./route.ts";

export function reviewRoutes(app: FastifyInstance, core: Core): void {
  const { db } = core;
  route(app, "listEvents", "user", ({ params, query }) => readHistory(db, params.id, query));

  fileContentRoutes(app, core);
  route(app, "listFiles", "user", ({ params, query }) => listFiles(db, params.id, query));
  route(app, "leaveOutFiles", "user", async ({ actor, params, body }) => {
    await changeAs(core, actor, params.id, (change) => leaveOutFiles(change, body.paths));
    return getTask(db, params.id);
  });

  route(app, "getPullRequest", "user", ({ params }) => getPullRequest(core, params.id));
  route(app, "markPullRequestReady", "user", async ({ actor, params }) => {
    await markReady(core, actor, params.id);
    return getTask(db, params.id);
  });
  route(app, "mergePullRequest", "user", async ({ actor, params, body }) => {
    await mergePullRequest(core, actor, params.id, body);
    return getTask(db, params.id);
  });

  route(app, "getReviewHold", "user", ({ actor, query }) => findRepository(core, actor, query.repo, "read"));
  route(app, "setReviewHold", "admin", async ({ actor, query, body }) => {
    const { id } = await findRepository(core, actor, query.repo, "write");
    return db.repository.update({ where: { id }, data: body });
  });
}
