// Submodules on GitHub are fetched with Drydock's credentials. Without these checks, whoever can commit to one
// repository could name any other as its submodule, and have an agent read it out.
import { LRUCache } from "lru-cache";
import type { Core } from "../../core/core.ts";
import type { Database, Row } from "../../core/database/client.ts";
import { Failure } from "../../core/failure.ts";
import { accountIn } from "../../core/github/co-authors.ts";
import type { Account } from "../../core/github/permissions.ts";
import { closedTo } from "../../core/people/access.ts";
import { lookUpOnGitHub } from "../../core/tasks/repositories.ts";
import { fetchLinks } from "../git/links.ts";
import type { Repository } from "../git/repositories.ts";
import type { Client } from "./prepare.ts";

/** By repository and commit, so that most tasks start no git for this. */
const known = new LRUCache<string, string[]>({ max: 1000 });

/** Refuses the task unless all who asked for it can read the submodules, and closes it to others who cannot. */
export async function requireSubmoduleAccess(
  core: Core,
  { run: { task }, signal }: Client,
  repository: Repository,
  trustedCommit: string,
): Promise<void> {
  const names = await submodulesOnGitHub(core, repository, trustedCommit, signal);
  if (!names.length) return;
  for (const account of await askersOf(core.db, task)) {
    const name = await closedTo(core, account, names);
    if (!name) continue;
    throw new Failure(
      "submodule_forbidden",
      `${account.login} cannot read ${name} on GitHub, which is a submodule of this repository. Give them access, or have someone else start a new task.`,
    );
  }
  const data = names.map((name) => ({ taskId: task.id, name }));
  await core.db.taskSubmodule.createMany({ data, skipDuplicates: true });
}

/** Its owner, and whoever has asked on GitHub: for a review of each new pull request, that is the author. No admins. */
async function askersOf(db: Database, task: Row.Task): Promise<Account[]> {
  const [owner, messages, admins] = await Promise.all([
    db.user.findUniqueOrThrow({ where: { id: task.userId } }),
    db.message.findMany({ where: { taskId: task.id }, select: { coAuthor: true }, distinct: "coAuthor" }),
    db.user.findMany({ where: { role: "admin", githubId: { not: null } } }),
  ]);
  const others = messages
    .flatMap(({ coAuthor }) => (coAuthor ? accountIn(coAuthor) : []))
    .filter(({ githubId }) => !admins.some((admin) => admin.githubId === githubId));
  return owner.role === "admin" ? others : [owner, ...others];
}

async function submodulesOnGitHub(
  core: Core,
  repository: Repository,
  commit: string,
  signal: AbortSignal,
): Promise<string[]> {
  const key = `${repository.id} ${commit}`;
  const remembered = known.get(key);
  if (remembered) return remembered;

  const hasAny = await repository.mirror.git(["ls-tree", commit, ".gitmodules"]);
  const links = hasAny ? await fetchLinks(repository, commit, commit, signal) : undefined;
  const names: string[] = [];
  for (const [path, { access, name }] of links?.origins ?? []) {
    if (access !== "github" || !name || names.includes(name)) continue;
    // One that points at no real commit counts too, since a later commit may move it to one.
    const isFetched = links?.submodules.some((submodule) => submodule.path === path);
    if (isFetched || (await mayBeInReach(core, name))) names.push(name);
  }
  if (!links?.warnings.length) known.set(key, names);
  return names;
}

function mayBeInReach(core: Core, name: string): Promise<boolean> {
  return lookUpOnGitHub(core, name).then(
    () => true,
    (error: Failure) => error.code !== "repository_not_found",
  );
}
