import { randomBytes } from "node:crypto";
import type { Files } from "../git.ts";
import { ALL_PERMISSIONS } from "./access.ts";
import { repositoryHandle } from "./handle.ts";
import type { Hook } from "./records.ts";
import { createRepository, forkRepository, type RepositoryOptions } from "./repositories.ts";
import { startServer } from "./server.ts";
import type { Delivery } from "./webhooks.ts";

export interface TokenOptions {
  /** Default: "operator". */
  login?: string;
  /** Default: true. Without it, a push that changes `.github/workflows` is refused. */
  workflows?: boolean;
}

export interface GitHubOptions extends TokenOptions {
  /** Serves the API under /api/v3, like Enterprise Server. */
  enterprise?: boolean;
}

/** The roles in every new repository. Anyone else has none. */
const CAST = { operator: "write", maintainer: "write", reader: "read", outsider: "none" } as const;

export type GitHub = Awaited<ReturnType<typeof startGitHub>>;
export type GitHubRepo = ReturnType<GitHub["createRepo"]>;

/** A fake GitHub on loopback, which refuses what the real one refuses. */
export async function startGitHub({ enterprise = false, ...tokenOptions }: GitHubOptions = {}) {
  const { hub, requests, before, after, close } = await startServer(enterprise);
  const { webhooks } = hub;

  function createToken({ login = "operator", workflows = true }: TokenOptions = {}): string {
    const token = `ghp_${randomBytes(18).toString("hex")}`;
    const permissions = { ...ALL_PERMISSIONS, workflows: workflows ? ("write" as const) : undefined };
    hub.tokens.set(token, { user: hub.user(login), permissions });
    return token;
  }

  return {
    url: hub.url,
    apiUrl: hub.apiUrl,
    token: createToken(tokenOptions),
    createToken,
    apps: hub.apps,
    createOAuthApp(...callbacks: string[]) {
      const [id, secret] = [`Ov23${randomBytes(8).toString("hex")}`, randomBytes(20).toString("hex")];
      hub.oauthClients.set(id, { secret, callbacks });
      return { id, secret };
    },
    account: (login: string) => hub.user(login),
    rename: (from: string, to: string) => hub.rename(from, to),
    /** Says who is signed in to GitHub in the browser. Nobody declines every authorization. */
    visitAs(login: string | undefined): void {
      hub.visitor = login ? hub.user(login) : undefined;
    },
    advanceClock: (ms: number) => hub.advanceClock(ms),

    createRepo(fullName: string, files: Files, options: RepositoryOptions = {}) {
      const repo = createRepository(hub, fullName, files, options);
      const handle = repositoryHandle(hub, repo);
      for (const [login, role] of Object.entries(CAST)) if (!repo.members.has(login)) handle.setRole(login, role);
      return { ...handle, fork: (login: string) => repositoryHandle(hub, forkRepository(hub, repo, login)) };
    },

    requests,
    /** Strikes a request before it has any effect. */
    before: before.add,
    /** Lets a request take effect, then strikes its answer. */
    after: after.add,

    deliveries: webhooks.deliveries,
    delivered: () => webhooks.delivered(),
    /** Sends every repository's events to `hook`, or stops. An app has its own hook, from its manifest. */
    setWebhook(hook: Hook | undefined): void {
      webhooks.repositoryHook = hook;
    },
    /** Delivers webhooks for a public address to a loopback one. A manifest may not name loopback itself. */
    tunnel(publicUrl: string, localUrl: string): void {
      webhooks.tunnels.set(new URL(publicUrl).origin, new URL(localUrl).origin);
    },
    redeliver(delivery: Delivery): Promise<void> {
      webhooks.redeliver(delivery);
      return webhooks.delivered();
    },

    async close(): Promise<void> {
      await Promise.all([close(), webhooks.delivered()]);
      for (const repo of hub.repositories.values()) repo.git.remove();
    },
  };
}
