import type { Core } from "../../core/core.ts";
import { Failure } from "../../core/failure.ts";
import { BUILT_IN_ADMIN } from "../../core/people/actor.ts";
import { fetchLinks } from "../git/links.ts";
import type { Repository } from "../git/repositories.ts";
import type { Client } from "./prepare.ts";

/**
 * Submodules on GitHub are fetched with Drydock's credentials. Without this check, whoever can commit to one
 * repository could name any other as its submodule, and have the agent read it out.
 */
export async function requireSubmoduleAccess(
  { config, db, github }: Core,
  { run: { task }, signal }: Client,
  repository: Repository,
  trustedCommit: string,
): Promise<void> {
  if (task.userId === BUILT_IN_ADMIN.id) return;
  const [user, files] = await Promise.all([
    db.user.findUniqueOrThrow({ where: { id: task.userId } }),
    repository.mirror.readFiles(trustedCommit, [".gitmodules"]),
  ]);
  if (user.role === "admin" || !files.size) return;

  const { submodules, origins } = await fetchLinks(repository, trustedCommit, trustedCommit, signal);
  for (const { path } of submodules) {
    const { access, name } = origins.get(path) ?? {};
    if (access !== "github" || !name) continue;
    if ((await github.permissions.of(user, { name }, config.accessSeconds * 1000)) !== "none") continue;
    throw new Failure(
      "submodule_forbidden",
      `${user.login} cannot read ${name} on GitHub, which is a submodule of this repository. Give them access, or have someone else ask.`,
    );
  }
}
