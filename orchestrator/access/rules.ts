import type { FastifyRequest } from "fastify";
import type { Core } from "../../core/core.ts";
import { Failure } from "../../core/failure.ts";
import { type Need, requireRepository, requireTask, requireWriter } from "../../core/people/access.ts";
import type { Actor } from "../../core/people/actor.ts";
import { findRepository } from "../../core/tasks/repositories.ts";

/**
 * - `open`: anyone, under any host name.
 * - `page`: anyone. The dashboard's files, which hold no data.
 * - `visitor`: anyone, from Drydock's own pages. The way in.
 * - `user`: anyone who is signed in. GET reads, and every other method writes.
 * - `reader` and `writer`: as `user`, for a route whose method does not say which it does.
 * - `admin`: admins alone. A route that names no rule gets this one.
 */
export type Access = "open" | "page" | "visitor" | "user" | "reader" | "writer" | "admin";

declare module "fastify" {
  interface FastifyContextConfig {
    access?: Access;
  }
}

const TASK_PATH = "/api/v1/tasks/:id";

export function ruleOf(request: FastifyRequest): Access {
  return request.is404 ? "page" : (request.routeOptions.config.access ?? "admin");
}

/** Puts a route's rule into the OpenAPI document. */
export function withAccessRule<Entry extends { schema: object }>(entry: Entry, rule: Access | undefined): Entry {
  const needsNoToken = rule === "open" || rule === "page" || rule === "visitor";
  return { ...entry, schema: { ...entry.schema, "x-access": rule, ...(needsNoToken && { security: [] }) } };
}

export function isReading({ method }: FastifyRequest): boolean {
  return method === "GET" || method === "HEAD";
}

function needOf(request: FastifyRequest): Need {
  const rule = ruleOf(request);
  return rule === "writer" || (rule !== "reader" && !isReading(request)) ? "write" : "read";
}

/** Checks the role, and the task or repository that the path names. */
export async function checkPath(core: Core, actor: Actor, request: FastifyRequest): Promise<void> {
  if (actor.role === "admin") return;
  if (ruleOf(request) === "admin") throw new Failure("forbidden", "Only an admin can do that.");
  const need = needOf(request);
  const params = request.params as Record<string, string | undefined>;
  const taskId = request.routeOptions.url?.startsWith(TASK_PATH) ? params.id : params.taskId;
  // PostgreSQL refuses U+0000, and the schemas have not had their say yet.
  if ([taskId, params.repositoryId].some((id) => id?.includes("\0")))
    throw new Failure("bad_request", "An id holds no NUL character.");
  if (taskId !== undefined) await requireTask(core, actor, taskId, need);
  if (params.repositoryId !== undefined) await requireRepository(core, actor, params.repositoryId, need);
  if (need === "write") requireWriter(actor);
}

/** Checks the repository that the field `repo` names, once the path, the query and the body are parsed. */
export async function checkFields(core: Core, actor: Actor, request: FastifyRequest): Promise<void> {
  if (actor.role === "admin") return;
  for (const fields of [request.params, request.query, request.body]) {
    const repo = (fields as { repo?: unknown } | null | undefined)?.repo;
    if (repo && typeof repo === "string") await findRepository(core, actor, repo, needOf(request));
  }
}
