import { createRepo, type Files } from "../git.ts";
import { hasRole, notAccessible, reading, roleOf, signedIn } from "./access.ts";
import { byId, found, type Routes, refusal } from "./http.ts";
import type { Hub } from "./hub.ts";
import { paged } from "./lists.ts";
import type { Repository } from "./records.ts";

export interface RepositoryOptions {
  branch?: string;
  /** Default: true. */
  private?: boolean;
  /** Default: true. Some plans have no draft pull requests in private repositories. */
  drafts?: boolean;
}

export function createRepository(hub: Hub, fullName: string, files: Files, options: RepositoryOptions): Repository {
  const { branch = "main", private: isPrivate = true, drafts = true } = options;
  const [owner = "", name = ""] = fullName.split("/");
  const git = createRepo(files, { branch });
  const repo: Repository = {
    info: {
      ...hub.node("R"),
      name,
      full_name: fullName,
      owner: hub.user(owner, "Organization"),
      private: isPrivate,
      visibility: isPrivate ? "private" : "public",
      fork: false,
      default_branch: branch,
      url: `${hub.apiUrl}/repos/${fullName}`,
      html_url: `${hub.url}/${fullName}`,
      clone_url: `${hub.url}/${fullName}.git`,
      allow_squash_merge: true,
      allow_merge_commit: true,
      allow_rebase_merge: true,
    },
    git,
    tips: git.branches(),
    allowsDrafts: drafts,
    members: new Map([[owner, { role: "admin", association: "OWNER" }]]),
    issues: [],
    pulls: [],
    labels: [],
    events: [],
    comments: [],
    reviews: [],
    reviewComments: [],
    reactions: new Map(),
    checks: [],
    statuses: [],
  };
  hub.repositories.set(fullName.toLowerCase(), repo);
  return repo;
}

export function forkRepository(hub: Hub, parent: Repository, login: string): Repository {
  const { name, default_branch: branch, private: isPrivate } = parent.info;
  const fork = createRepository(hub, `${hub.user(login).login}/${name}`, {}, { branch, private: isPrivate });
  fork.git.git("fetch", parent.git.path, "+refs/heads/*:refs/heads/*");
  fork.tips = fork.git.branches();
  fork.info.fork = true;
  fork.parent = parent;
  return fork;
}

/** The `permission` field is older than two of the roles. */
const OLD_NAMES: Record<string, string> = { maintain: "write", triage: "read" };

export const repositoryRoutes: Routes = {
  "GET /user": (call) => {
    const actor = signedIn(call);
    if (actor.grant) throw notAccessible(actor);
    return { ...actor.user, name: null, email: null };
  },

  "GET /user/{id}": (call) => ({ ...byId(call, [...call.hub.users.values()]), name: null, email: null }),

  "GET /users/{login}": ({ hub, params }) => {
    return { ...found(hub.users.get(String(params.login).toLowerCase())), name: null, email: null };
  },

  "GET /repos/{owner}/{repo}": (call) => {
    const repo = reading(call, "metadata");
    const [admin, push] = [hasRole(repo, call.actor, "admin"), hasRole(repo, call.actor, "write")];
    return { ...repo.info, parent: repo.parent?.info, archived: false, permissions: { admin, push, pull: true } };
  },

  "GET /repos/{owner}/{repo}/branches": (call) => {
    const tips = reading(call, "contents").git.branches();
    return paged(
      call,
      Array.from(tips, ([name, sha]) => ({ name, commit: { sha }, protected: false })),
    );
  },

  "GET /repos/{owner}/{repo}/collaborators/{login}/permission": (call) => {
    const repo = reading(call, "metadata");
    if (!hasRole(repo, signedIn(call), "write")) {
      throw refusal(403, "Must have push access to view collaborator permission.");
    }
    const user = call.hub.users.get(String(call.params.login).toLowerCase());
    if (!user) throw refusal(404, `${call.params.login} is not a user`);
    const role = roleOf(repo, user);
    return { permission: OLD_NAMES[role] ?? role, role_name: role, user };
  },
};
