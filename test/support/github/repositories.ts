import { createRepo, type Files } from "../git.ts";
import { hasRole, reading, signedIn } from "./access.ts";
import type { Routes } from "./http.ts";
import type { Hub } from "./hub.ts";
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
    },
    git: createRepo(files, { branch }),
    allowsDrafts: drafts,
    members: new Map([[owner, { role: "admin", association: "OWNER" }]]),
    issues: [],
    pulls: [],
  };
  hub.repositories.set(fullName.toLowerCase(), repo);
  return repo;
}

export const repositoryRoutes: Routes = {
  "GET /user": (call) => ({ ...signedIn(call).user, name: null, email: null }),

  "GET /repos/{owner}/{repo}": (call) => {
    const repo = reading(call, "metadata");
    const [admin, push] = [hasRole(repo, call.actor, "admin"), hasRole(repo, call.actor, "write")];
    return { ...repo.info, archived: false, permissions: { admin, push, pull: true } };
  },
};
