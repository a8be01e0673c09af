import { Octokit } from "@octokit/rest";
import { LRUCache } from "lru-cache";
import { version } from "../package.ts";
import { errorInGraphQl, explainGitHubError, rateLimitWaitMs, statusOf } from "./errors.ts";
import { Pacer } from "./pacer.ts";

const REQUEST_DEADLINE_MS = 30_000;
const CACHE_CHARACTERS = 32 << 20;
const USUAL_PAGE_SIZE = 30;

export type GitHubClient = Octokit;
type Answer = Awaited<ReturnType<Octokit["request"]>>;

export interface RepoName {
  owner: string;
  repo: string;
}

export function splitName(fullName: string): RepoName {
  const [owner = "", repo = ""] = fullName.split("/");
  return { owner, repo };
}

export interface Credentials {
  /** Called for each request. `renew` is set once GitHub has refused the last token. */
  token(renew: boolean): Promise<string | undefined>;
  pacer: Pacer;
}

/** Answers with their ETags. GitHub checks access before it says 304, so all credentials can share them. */
const answers = new LRUCache<string, Answer>({
  maxSize: CACHE_CHARACTERS,
  sizeCalculation: ({ data }) => JSON.stringify(data ?? null).length,
});

/** A client whose reads are conditional, so that an unchanged answer costs no quota, and whose writes are paced. */
export function createClient(baseUrl: string, { token, pacer }: Credentials): GitHubClient {
  const quiet = (): void => {};
  const octokit = new Octokit({
    baseUrl,
    userAgent: `drydock/${version}`,
    log: { debug: quiet, info: quiet, warn: quiet, error: quiet },
    request: {
      fetch: (url: string, init: RequestInit) =>
        fetch(url, { ...init, signal: AbortSignal.timeout(REQUEST_DEADLINE_MS) }),
    },
  });

  octokit.hook.wrap("request", async (request, options) => {
    const { url, method } = octokit.request.endpoint.parse(options);
    const isCacheable =
      method === "GET" && options.request?.parseSuccessResponseBody !== false && !options.headers["cache-control"];
    const cached = isCacheable ? answers.get(url) : undefined;
    const send = async (renew: boolean): Promise<Answer> => {
      await pacer.admit(
        method !== "GET" && !url.endsWith("/access_tokens") && !String(options.query).startsWith("query"),
      );
      const secret = await token(renew);
      // Octokit binds inner hooks to this very object, so it is changed in place.
      if (secret) options.headers.authorization = `Bearer ${secret}`;
      if (cached) options.headers["if-none-match"] = cached.headers.etag;
      return request(options);
    };
    try {
      const answer = await send(false).catch((error: unknown) =>
        statusOf(error) === 401 ? send(true) : Promise.reject(error),
      );
      const refusal = options.query && errorInGraphQl(answer);
      if (refusal) throw refusal;
      if (isCacheable && answer.headers.etag && !isFullLastPage(url, answer)) answers.set(url, structuredClone(answer));
      return answer;
    } catch (error) {
      if (cached && statusOf(error) === 304) return structuredClone(cached);
      const waitMs = rateLimitWaitMs(error);
      throw waitMs === undefined ? error : pacer.pause(waitMs);
    }
  });
  return octokit;
}

/** An ETag covers only the body, so it stays the same when such a page gains a next one. */
function isFullLastPage(url: string, { data, headers }: Answer): boolean {
  const pageSize = Number(new URL(url).searchParams.get("per_page") ?? USUAL_PAGE_SIZE);
  return Array.isArray(data) && data.length >= pageSize && !headers.link?.includes('rel="next"');
}

export function clientWith(apiUrl: string, token: string | undefined): GitHubClient {
  return createClient(apiUrl, { token: async () => token, pacer: new Pacer() });
}

/** Returns the login that the token belongs to. */
export async function checkGitHubToken(apiUrl: string, token: string): Promise<string> {
  try {
    return (await clientWith(apiUrl, token).users.getAuthenticated()).data.login;
  } catch (error) {
    throw explainGitHubError(error, "check the token");
  }
}
