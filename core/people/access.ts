// Who may see and use which repository. Admins may do everything, and cost no query.
import type { Core } from "../core.ts";
import type { Row } from "../database/client.ts";
import { Failure } from "../failure.ts";
import type { Level } from "../github/permissions.ts";
import { noSuchTask } from "../tasks/change.ts";
import type { Actor } from "./actor.ts";

export type Need = "read" | "write";

/** A list asks GitHub about many repositories at once, so it makes do with older answers. */
const LIST_PATIENCE = 5;
/** An App may be installed on thousands. Of those that have no task yet, only the latest are asked about. */
const LISTED_UNUSED = 50;

const select = { id: true, name: true, kind: true, githubId: true, shared: true } as const;
type Repository = Pick<Row.Repository, keyof typeof select>;

async function levelOf({ config, github }: Core, actor: Actor, repository: Repository, patience = 1): Promise<Level> {
  if (actor.maintains === repository.id) return "write";
  // Drydock reaches any other repository with the server's own keys, and has nobody to ask who else may.
  if (repository.kind !== "github") return repository.shared ? "write" : "none";
  return github.permissions.of(actor, repository, config.accessSeconds * 1000 * patience);
}

/** The ids of the repositories that the actor may read. Undefined stands for all, as it does in Prisma's `in`. */
export async function visibleRepositories(core: Core, actor: Actor): Promise<string[] | undefined> {
  if (actor.role === "admin") return undefined;
  const repositories = await core.db.$queryRaw<Repository[]>`
    SELECT id, name, kind, "githubId", shared FROM "Repository" r
    WHERE shared
      OR (SELECT true FROM "Task" WHERE "repositoryId" = r.id LIMIT 1)
      OR id IN (SELECT id FROM "Repository" ORDER BY "usedAt" DESC LIMIT ${LISTED_UNUSED})`;
  const levels = await Promise.all(repositories.map((repository) => levelOf(core, actor, repository, LIST_PATIENCE)));
  return repositories.filter((_, index) => levels[index] !== "none").map(({ id }) => id);
}

/** A task in a repository that the actor may not read is refused just as one that does not exist. */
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
