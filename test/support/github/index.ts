import { randomBytes } from "node:crypto";
import type { Changes, CommitOptions, Files } from "../git.ts";
import { ALL_PERMISSIONS } from "./access.ts";
import { followBranches } from "./pulls.ts";
import { createRepository, type RepositoryOptions } from "./repositories.ts";
import { startServer } from "./server.ts";

export interface TokenOptions {
  /** Default: "operator", who can write to every repository. */
  login?: string;
  /** Default: true. Without it, a push that changes `.github/workflows` is refused. */
  workflows?: boolean;
}

export type GitHub = Awaited<ReturnType<typeof startGitHub>>;
export type GitHubRepo = ReturnType<GitHub["createRepo"]>;

/** A fake GitHub on loopback, which refuses what the real one refuses. */
export async function startGitHub(options: TokenOptions = {}) {
  const { hub, requests, before, after, close } = await startServer();

  function createToken({ login = "operator", workflows = true }: TokenOptions = {}): string {
    const token = `ghp_${randomBytes(18).toString("hex")}`;
    const permissions = { ...ALL_PERMISSIONS, workflows: workflows ? ("write" as const) : undefined };
    hub.tokens.set(token, { user: hub.user(login), permissions });
    return token;
  }

  return {
    apiUrl: hub.apiUrl,
    token: createToken(options),
    createToken,
    requests,
    /** Strikes a request before it has any effect. */
    before: before.add,
    /** Lets a request take effect, then strikes its answer. */
    after: after.add,

    createRepo(fullName: string, files: Files, repoOptions: RepositoryOptions = {}) {
      const repo = createRepository(hub, fullName, files, repoOptions);
      repo.members.set("operator", { role: "write", association: "COLLABORATOR" });
      function commit(changes: Changes, commitOptions?: CommitOptions): string {
        const sha = repo.git.commit(changes, commitOptions);
        followBranches(hub, repo);
        return sha;
      }
      return { ...repo.git, commit, fullName, cloneUrl: repo.info.clone_url, pulls: repo.pulls };
    },

    async close(): Promise<void> {
      await close();
      for (const repo of hub.repositories.values()) repo.git.remove();
    },
  };
}
