import { Failure, messageOf } from "../failure.ts";

interface Answer {
  status?: number;
  headers?: Record<string, string | undefined>;
}

/** Posting too fast can also come back as a failed validation. */
const THROTTLED = /rate limit|abuse detection|"code":"abuse"|submitted too quickly/i;

export class RateLimited extends Failure {
  constructor(readonly waitMs: number) {
    super(
      "github_rate_limit",
      `GitHub's rate limit holds Drydock back for ${Math.ceil(waitMs / 1000)} s. Try again then.`,
    );
  }
}

function answerOf(error: unknown): Answer {
  return (error as { response?: Answer } | undefined)?.response ?? {};
}

/** The status of GitHub's answer, if the error came from one. */
export function statusOf(error: unknown): number | undefined {
  return answerOf(error).status;
}

/** Whether GitHub has said no in a way that asking again will not change. */
export function isRefusal(error: unknown): boolean {
  const status = statusOf(error) ?? 500;
  return status >= 400 && status < 500;
}

/** As `isRefusal`, but for a refused token, which an admin can replace while the work waits. */
export function isFinal(error: unknown): boolean {
  return isRefusal(error) && statusOf(error) !== 401;
}

/** GraphQL says no with status 200. This is the error that REST would have given, if the answer holds one. */
export function errorInGraphQl({ data, headers }: { data: unknown; headers: object }): Error | undefined {
  const { errors = [] } = (data ?? {}) as { errors?: { type?: string; message: string }[] };
  if (!errors.length) return undefined;
  const message = errors.map((error) => error.message).join(" ");
  const status = /something went wrong/i.test(message) ? 502 : errors[0]?.type === "FORBIDDEN" ? 403 : 422;
  return Object.assign(new Error(message), { response: { status, headers } });
}

/** How long GitHub wants to be left alone, if this error is its rate limit. */
export function rateLimitWaitMs(error: unknown): number | undefined {
  const { status, headers = {} } = answerOf(error);
  if (status !== 429 && !((status === 403 || status === 422) && THROTTLED.test(messageOf(error)))) return undefined;
  if (headers["retry-after"]) return Number(headers["retry-after"]) * 1000;
  const isSpent = headers["x-ratelimit-remaining"] === "0";
  return isSpent ? Math.max(1000, Number(headers["x-ratelimit-reset"]) * 1000 - Date.now()) : 60_000;
}

export function explainGitHubError(error: unknown, action: string): Failure {
  if (error instanceof Failure) return error;
  const status = statusOf(error);
  const said = messageOf(error);
  if (status === 401)
    return new Failure("github_token_refused", "GitHub refused the token. Set a new one, then retry.");
  if (!isRefusal(error)) {
    return new Failure("github_unreachable", `Could not reach GitHub to ${action}: ${said}. Try again later.`);
  }
  const hint = status === 422 ? "" : " It needs write access to Contents and Pull requests.";
  return new Failure("github_refused", `GitHub would not let Drydock ${action}: ${said}.${hint}`);
}
