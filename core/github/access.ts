import { createAppAuth } from "@octokit/auth-app";
import { LRUCache } from "lru-cache";
import type { ConnectionStore, GitHubApp } from "../connections.ts";
import { Failure } from "../failure.ts";
import { clientWith, createClient, type GitHubClient, splitName } from "./client.ts";
import { explainGitHubError, isRefusal, statusOf } from "./errors.ts";
import { Pacer } from "./pacer.ts";
import { Permissions } from "./permissions.ts";

/** What a token may do, by what it is for. The App asks for these and no more. */
export const PERMISSIONS = {
  fetch: { contents: "read" },
  publish: { contents: "write", pull_requests: "write" },
  converse: { issues: "write", pull_requests: "write", checks: "write", actions: "read", statuses: "read" },
} as const;
export type Purpose = keyof typeof PERMISSIONS;

const INSTALLATION_TTL_MS = 60_000;

export interface GitHubRepository {
  id: number | bigint;
  full_name: string;
  clone_url: string;
}

interface Installation {
  id: number;
  mayChangeWorkflows: boolean;
}

interface App {
  id: number;
  auth: ReturnType<typeof createAppAuth>;
  /** Signed in as the App itself. */
  client: GitHubClient;
}

/** Hands out GitHub credentials: the App's, narrowed to one repository and purpose, or else the personal token. */
export class GitHubAccess {
  readonly permissions = new Permissions((repository) => this.client(repository, "fetch"));
  private app: App | undefined;
  private readonly pacers = new Map<number | undefined, Pacer>();
  private readonly installations = new LRUCache<string, Installation>({ max: 10_000, ttl: INSTALLATION_TTL_MS });

  constructor(
    readonly apiUrl: string,
    private readonly bookWrite: (account: string) => Promise<number>,
    private readonly connections: ConnectionStore,
  ) {}

  /** The address that people see in their browser. */
  get webUrl(): URL {
    return new URL(new URL(this.apiUrl).origin.replace("//api.", "//"));
  }

  async isConnected(): Promise<boolean> {
    return Boolean((await this.connections.githubToken()) ?? (await this.connections.githubApp()));
  }

  /** A token for one git command. */
  async token(repository: string, purpose: Purpose): Promise<string | undefined> {
    try {
      return await this.tokenFor(repository, await this.installationOf(repository), purpose, true);
    } catch (error) {
      throw explainGitHubError(error, `get a token for ${repository}`);
    }
  }

  async client(repository: string, purpose: Purpose): Promise<GitHubClient> {
    const installation = await this.installationOf(repository);
    const pacer =
      this.pacers.get(installation?.id) ?? new Pacer(() => this.bookWrite(String(installation?.id ?? "token")));
    this.pacers.set(installation?.id, pacer);
    return createClient(this.apiUrl, {
      pacer,
      token: (renew) => this.tokenFor(repository, installation, purpose, renew),
    });
  }

  async actsAsApp(repository: string): Promise<boolean> {
    return Boolean(await this.installationOf(repository));
  }

  /** False only where GitHub tells beforehand that a push of a workflow will be refused. */
  async mayChangeWorkflows(repository: string): Promise<boolean> {
    this.installations.delete(repository);
    const installation = await this.installationOf(repository);
    if (installation) return installation.mayChangeWorkflows;
    const client = await this.client(repository, "fetch");
    // The token's scopes are in a header, which can change while the body does not.
    const { headers } = await client.repos.get({ ...splitName(repository), headers: { "cache-control": "no-cache" } });
    return headers["x-oauth-scopes"]?.includes("workflow") ?? true;
  }

  /** For what is public, such as accounts. Enterprise Server may show even that only to those who are signed in. */
  async anyClient(): Promise<GitHubClient> {
    const [token, app] = await Promise.all([this.connections.githubToken(), this.currentApp()]);
    const [installationId] = token || !app ? [] : await installationsOf(app);
    return app && installationId ? this.installationClient(app, installationId) : clientWith(this.apiUrl, token);
  }

  /** The repositories that the App is installed on. */
  async appRepositories(): Promise<GitHubRepository[]> {
    const app = await this.currentApp();
    if (!app) return [];
    const repositories = [];
    for (const installationId of await installationsOf(app)) {
      const client = this.installationClient(app, installationId);
      repositories.push(...(await client.paginate(client.apps.listReposAccessibleToInstallation, { per_page: 100 })));
    }
    return repositories;
  }

  private installationClient(app: App, installationId: number): GitHubClient {
    const token = async (refresh: boolean): Promise<string> =>
      (await app.auth({ type: "installation", installationId, permissions: { metadata: "read" }, refresh })).token;
    return createClient(this.apiUrl, { token, pacer: new Pacer() });
  }

  private async tokenFor(
    repository: string,
    installation: Installation | undefined,
    purpose: Purpose,
    refresh: boolean,
  ): Promise<string | undefined> {
    if (!installation || !this.app) return this.connections.githubToken();
    const workflows: Record<string, string> =
      purpose === "publish" && installation.mayChangeWorkflows ? { workflows: "write" } : {};
    const { token } = await this.app.auth({
      type: "installation",
      installationId: installation.id,
      repositoryNames: [splitName(repository).repo],
      permissions: { ...PERMISSIONS[purpose], ...workflows },
      refresh,
    });
    return token;
  }

  private async installationOf(repository: string): Promise<Installation | undefined> {
    const app = await this.currentApp();
    if (!app || this.installations.has(repository)) return this.installations.get(repository);
    try {
      const { data } = await app.client.apps.getRepoInstallation({ ...splitName(repository) });
      const installation = { id: data.id, mayChangeWorkflows: data.permissions.workflows === "write" };
      this.installations.set(repository, installation);
      return installation;
    } catch (error) {
      if (statusOf(error) === 404) return undefined;
      throw error;
    }
  }

  private async currentApp(): Promise<App | undefined> {
    const saved = await this.connections.githubApp();
    if (saved?.id !== this.app?.id) {
      this.installations.clear();
      this.app = saved && openApp(this.apiUrl, saved);
    }
    return this.app;
  }
}

async function installationsOf({ client }: App): Promise<number[]> {
  const installations = await client.paginate(client.apps.listInstallations, { per_page: 100 });
  return installations.filter(({ suspended_at }) => !suspended_at).map(({ id }) => id);
}

function openApp(apiUrl: string, { id, pem }: GitHubApp): App {
  const auth = createAppAuth({ appId: id, privateKey: pem, request: clientWith(apiUrl, undefined).request });
  const client = createClient(apiUrl, { pacer: new Pacer(), token: async () => (await auth({ type: "app" })).token });
  return { id, auth, client };
}

/** Returns the App's name, if GitHub takes its key. */
export async function checkGitHubApp(apiUrl: string, app: GitHubApp): Promise<string> {
  try {
    await openApp(apiUrl, app).client.apps.getAuthenticated();
    return app.name;
  } catch (error) {
    if (isRefusal(error))
      throw new Failure(
        "github_app_refused",
        `GitHub no longer knows the App ${app.name}. Create one again in Settings.`,
      );
    throw explainGitHubError(error, "check the App");
  }
}
