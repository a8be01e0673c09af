// Who may see and use which repository. Admins may do everything, and cost no query.
import type { Core } from "../core.ts";
import type { Row } from "../database/client.ts";
import { Failure } from "../failure.ts";
import { noSuchTask } from "../tasks/change.ts";
import type { Actor } from "./actor.ts";

export type Need = "read" | "write";
export type Level = "none" | Need;

const select = { id: true, name: true, kind: true, githubId: true } as const;
type Repository = Pick<Row.Repository, keyof typeof select>;

async function levelOf(_core: Core, actor: Actor, repository: Repository): Promise<Level> {
  return actor.maintains === repository.id ? "write" : "none";
}

/** The ids of the repositories that the actor may read. Undefined stands for all, as it does in Prisma's `in`. */
export async function visibleRepositories(core: Core, actor: Actor): Promise<string[] | undefined> {
  if (actor.role === "admin") return undefined;
  const repositories = await core.db.repository.findMany({ select });
  const levels = await Promise.all(repositories.map((repository) => levelOf(core, actor, repository)));
  return repositories.filter((_, index) => levels[index] !== "none").map(({ id }) => id);
}

/** A task that the actor may not read is refused just as one that does not exist. */
export async function requireTask(core: Core, actor: Actor, id: string, need: Need): Promise<void> {
  if (actor.role === "admin") return;
  const task = await core.db.task.findUnique({ where: { id }, select: { repository: { select } } });
  await requireLevel(core, actor, task?.repository, need, noSuchTask(id));
}

/** `calledBy` is what the actor called it. The refusal must not tell them more than that. */
export async function requireRepository(
  core: Core,
  actor: Actor,
  id: string,
  need: Need,
  calledBy = id,
): Promise<void> {
  if (actor.role === "admin") return;
  const repository = await core.db.repository.findUnique({ where: { id }, select });
  await requireLevel(core, actor, repository, need, noSuchRepository(calledBy));
}

export function noSuchRepository(name: string): Failure {
  return new Failure("not_found", `You have no access to a repository ${name}. Only an admin can add a new one.`);
}

export function requireWriter({ role }: Actor): void {
  if (role === "viewer") throw new Failure("forbidden", "A viewer can look, but not change anything.");
}

async function requireLevel(
  core: Core,
  actor: Actor,
  repository: Repository | null | undefined,
  need: Need,
  unseen: Failure,
): Promise<void> {
  const level = repository ? await levelOf(core, actor, repository) : "none";
  if (!repository || level === "none") throw unseen;
  if (need === "read") return;
  requireWriter(actor);
  if (level !== "write") throw new Failure("forbidden", `That needs write access to ${repository.name} on GitHub.`);
}
