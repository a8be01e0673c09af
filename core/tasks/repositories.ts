import { posix } from "node:path";
import type { Core } from "../core.ts";
import type { Database, Row } from "../database/client.ts";
import { Failure } from "../failure.ts";
import type { GitHubRepository } from "../github/access.ts";
import { splitName } from "../github/client.ts";
import { explainGitHubError, statusOf } from "../github/errors.ts";
import { type Need, noSuchRepository, requireRepository } from "../people/access.ts";
import type { Actor } from "../people/actor.ts";

export const DEMO_REPOSITORY = "drydock-demo";

type Address = Pick<Row.Repository, "kind" | "name">;

const GITHUB_NAME = /^\/?(\w[\w-]*\/(?!\.\.?$)[\w.-]+?)(?:\.git)?\/?$/;
const URL_PROTOCOLS = ["https:", "http:", "ssh:", "git:", "file:"];
const SCP_STYLE = /^(?:\w[\w.-]*@)?(\w[\w.-]*):(?![:/]{2}|:)(\S+)$/;

/** Reads a repository's name as people type or paste it. `githubHost` is left out when GitHub is not connected. */
export function parseRepository(text: string, githubHost?: string): Address {
  const refuse = (reason: string): Failure => new Failure("bad_repository", reason);
  if (/\p{Cc}/u.test(text)) throw refuse("The repository's name holds a line break or another control character.");
  if (text === DEMO_REPOSITORY) return { kind: "demo", name: text };
  if (text.startsWith("/")) return { kind: "git", name: posix.resolve(text) };

  const scp = SCP_STYLE.exec(text);
  const url = scp ? null : URL.parse(text);
  if (url?.password) {
    throw refuse(
      "Leave the password or token out of the URL, where it would be stored and shown. Use a git credential helper.",
    );
  }
  const [host, path] = scp ? [scp[1], scp[2]] : url ? [url.host, url.pathname] : [githubHost, text];
  const onGitHub = host?.toLowerCase() === githubHost && GITHUB_NAME.exec(path ?? "")?.[1];
  if (onGitHub) return { kind: "github", name: onGitHub };
  if (scp || (url && URL_PROTOCOLS.includes(url.protocol))) return { kind: "git", name: text };
  throw refuse(`"${text}" is not a repository's name. Give owner/name on GitHub, a git URL or an absolute path.`);
}

async function addressOf({ github }: Core, text: string): Promise<Address> {
  // Until GitHub is connected, a GitHub URL is any git URL, reached with the user's own SSH agent or credential helper.
  return parseRepository(text, (await github.isConnected()) ? github.webUrl.host : undefined);
}

function whereIs({ kind, name }: Address): Row.Prisma.RepositoryWhereInput {
  return { name: kind === "github" ? { in: [name], mode: "insensitive" } : name };
}

/** The row of a repository that Drydock knows. One that the actor may not read is refused as if it did not. */
export async function findRepository(core: Core, actor: Actor, text: string, need: Need): Promise<Row.Repository> {
  const address = await addressOf(core, text);
  const known = await core.db.repository.findFirst({ where: whereIs(address) });
  if (!known) throw noSuchRepository(address.name);
  await requireRepository(core, actor, known.id, need, address.name);
  return known;
}

/** Finds the row of a repository that the actor may work on, or makes it for an admin. */
export async function useRepository(core: Core, actor: Actor, text: string): Promise<Row.Repository> {
  const { db } = core;
  if (actor.role !== "admin") await findRepository(core, actor, text, "write");
  const address = await addressOf(core, text);
  const [known] = await db.repository.updateManyAndReturn({ where: whereIs(address), data: { usedAt: new Date() } });
  if (known) return known;
  if (address.kind === "github") return adoptRepository(db, await lookUpOnGitHub(core, address.name));
  return rowFor(db, { ...address, cloneUrl: address.name });
}

/** The row of a repository that GitHub has described. One that was renamed keeps its row, and so its tasks. */
export async function adoptRepository(
  db: Database,
  { id, full_name, clone_url }: GitHubRepository,
): Promise<Row.Repository> {
  const [githubId, address] = [String(id), { name: full_name, cloneUrl: clone_url }];
  const named = await db.repository.findUnique({ where: { name: full_name } });
  if (named && (named.githubId ?? githubId) === githubId) return named;
  // The name has passed to another repository, whose people must not inherit the old one's tasks and secrets.
  const retired = { name: `${full_name} (was ${named?.githubId})`, watchedSince: null };
  if (named) await db.repository.update({ where: { id: named.id }, data: retired });
  const [renamed] = await db.repository.updateManyAndReturn({ where: { githubId }, data: address });
  return renamed ?? rowFor(db, { ...address, githubId, kind: "github", watchedSince: new Date() });
}

/** Its URL now leads to another repository. */
export function isRetired({ name, githubId }: Row.Repository): boolean {
  return name.endsWith(` (was ${githubId})`);
}

async function rowFor(db: Database, data: Row.Prisma.RepositoryCreateManyInput): Promise<Row.Repository> {
  await db.repository.createMany({ data, skipDuplicates: true });
  return db.repository.findUniqueOrThrow({ where: { name: data.name } });
}

export async function lookUpOnGitHub({ github }: Core, name: string): Promise<GitHubRepository> {
  try {
    return (await (await github.client(name, "fetch")).repos.get({ ...splitName(name) })).data;
  } catch (error) {
    if (statusOf(error) !== 404) throw explainGitHubError(error, `look up ${name}`);
    const remedy = (await github.isConnected())
      ? "Drydock has no access to it"
      : "it is private and GitHub is not connected";
    throw new Failure("repository_not_found", `The repository ${name} was not found on GitHub, or ${remedy}.`);
  }
}
