import { type Call, notFound, type Reply, refusal } from "./http.ts";
import type { Hub } from "./hub.ts";
import type { Actor, Level, Permissions, Repository, Role, User } from "./records.ts";

export const ALL_PERMISSIONS: Permissions = {
  metadata: "read",
  contents: "write",
  workflows: "write",
  issues: "write",
  pull_requests: "write",
  statuses: "write",
  checks: "read",
  actions: "read",
};

const ROLES: Role[] = ["none", "read", "triage", "write", "maintain", "admin"];

export function authenticate(hub: Hub, authorization: string | undefined): Actor | undefined {
  if (!authorization) return undefined;
  const actor = hub.actor(authorization.replace(/^(bearer|token) /i, ""));
  if (!actor) throw refusal(401, "Bad credentials");
  return actor;
}

export function signedIn({ actor }: Call): Actor {
  if (!actor) throw refusal(401, "Requires authentication");
  return actor;
}

export function hasRole(repo: Repository, actor: Actor | undefined, least: Role): boolean {
  const role = actor?.grant?.repositories.includes(repo) ? "write" : roleOf(repo, actor?.user);
  return ROLES.indexOf(role) >= ROLES.indexOf(least);
}

/** Everyone can read a public repository. */
export function roleOf(repo: Repository, user: User | undefined): Role {
  const role = repo.members.get(user?.login ?? "")?.role ?? "none";
  return role === "none" && !repo.info.private ? "read" : role;
}

export function grants(permissions: Permissions, level: Level, scope: string): boolean {
  return permissions[scope] === "write" || permissions[scope] === level;
}

/** The repository in the path, for a caller whose token can read one of `scopes`. */
export function reading(call: Call, ...scopes: string[]): Repository {
  const repo = call.hub.repository(`${call.params.owner}/${call.params.repo}`);
  // GitHub does not admit that a private repository exists.
  if (!repo || !hasRole(repo, call.actor, "read")) throw notFound();
  if (repo.info.private) requireScope(signedIn(call), "read", scopes);
  return repo;
}

/** As `reading`, to write. Any reader may comment or open a pull request, so roles are the handler's business. */
export function writing(call: Call, ...scopes: string[]) {
  const repo = reading(call, ...scopes);
  const actor = signedIn(call);
  if (actor.grant && !actor.grant.repositories.includes(repo)) throw notAccessible(actor);
  requireScope(actor, "write", scopes);
  return { hub: call.hub, repo, actor, user: actor.user };
}

export function requireRole(repo: Repository, actor: Actor, least: Role): void {
  if (!hasRole(repo, actor, least)) throw refusal(403, `Must have ${least} access to the repository.`);
}

function requireScope(actor: Actor, level: Level, scopes: string[]): void {
  if (!scopes.some((scope) => grants(actor.permissions, level, scope))) throw notAccessible(actor);
}

export function notAccessible(actor: Actor): Reply {
  return refusal(403, `Resource not accessible by ${actor.grant ? "integration" : "personal access token"}`);
}
