import { Octokit } from "@octokit/rest";
import type { ConnectionStore } from "../connections.ts";
import { Failure, messageOf } from "../failure.ts";
import { version } from "../package.ts";

const REQUEST_DEADLINE_MS = 30_000;

export interface RepoName {
  owner: string;
  repo: string;
}

export function splitName(fullName: string): RepoName {
  const [owner = "", repo = ""] = fullName.split("/");
  return { owner, repo };
}

/** Hands out GitHub credentials, for one operation at a time. */
export class GitHubAccess {
  constructor(
    readonly apiUrl: string,
    private readonly connections: ConnectionStore,
  ) {}

  /** The host in the addresses that people copy from their browser. */
  get webHost(): string {
    return new URL(this.apiUrl).host.replace(/^api\./, "");
  }

  token(): Promise<string | undefined> {
    return this.connections.githubToken();
  }

  async client(): Promise<Octokit> {
    return createClient(this.apiUrl, await this.token());
  }
}

function createClient(baseUrl: string, token: string | undefined): Octokit {
  const quiet = (): void => {};
  return new Octokit({
    baseUrl,
    auth: token,
    userAgent: `drydock/${version}`,
    log: { debug: quiet, info: quiet, warn: quiet, error: quiet },
    request: {
      fetch: (url: string, init: RequestInit) =>
        fetch(url, { ...init, signal: AbortSignal.timeout(REQUEST_DEADLINE_MS) }),
    },
  });
}

/** Returns the login that the token belongs to. */
export async function checkGitHubToken(apiUrl: string, token: string): Promise<string> {
  try {
    return (await createClient(apiUrl, token).users.getAuthenticated()).data.login;
  } catch (error) {
    throw explainGitHubError(error, "check the token");
  }
}

/** The status of GitHub's answer, if the error came from one. */
export function statusOf(error: unknown): number | undefined {
  return (error as { response?: { status?: number } } | undefined)?.response?.status;
}

export function explainGitHubError(error: unknown, action: string): Failure {
  if (error instanceof Failure) return error;
  const status = statusOf(error);
  const said = messageOf(error);
  if (status === 401) return new Failure("github_token_refused", "GitHub refused the token. Set a new one.");
  if (status === undefined || status >= 500) {
    return new Failure("github_unreachable", `Could not reach GitHub to ${action}: ${said}. Try again later.`);
  }
  if (status === 429 || /rate limit/i.test(said)) {
    return new Failure("github_rate_limit", `GitHub's rate limit did not let Drydock ${action}. Try again later.`);
  }
  const hint = status === 422 ? "" : " The token needs write access to Contents and Pull requests.";
  return new Failure("github_refused", `GitHub would not let Drydock ${action}: ${said}.${hint}`);
}
