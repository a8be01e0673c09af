import { Reply, refusal } from "./http.ts";
import type { Hub } from "./hub.ts";

const [MINUTE, HOUR] = [60_000, 3_600_000];

const REQUESTS_PER_HOUR = 5000;
const CREATION_LIMITS = [
  { most: 80, withinMs: MINUTE },
  { most: 500, withinMs: HOUR },
];

const TOO_MUCH_CONTENT =
  "You have exceeded a secondary rate limit and have been temporarily blocked from content creation. Please retry your request again later.";

/** One account's rate limits, by the fake's clock. All its tokens share them. */
export class Limits {
  private used = 0;
  private resetAt = 0;
  private readonly creations: number[] = [];

  constructor(private readonly hub: Hub) {}

  /** Throws GitHub's refusal if the request is one too many. */
  admit(createsContent: boolean): void {
    const now = this.hub.now();
    if (now >= this.resetAt) [this.used, this.resetAt] = [0, now + HOUR];
    if (this.used >= REQUESTS_PER_HOUR) throw refusal(403, "API rate limit exceeded.");
    if (!createsContent) return;
    for (const { most, withinMs } of CREATION_LIMITS) {
      const waitMs = (this.creations.at(-most) ?? 0) + withinMs - now;
      if (waitMs <= 0) continue;
      throw new Reply(403, refusal(403, TOO_MUCH_CONTENT).body, { "retry-after": String(Math.ceil(waitMs / 1000)) });
    }
    this.creations.push(now);
  }

  /** Counts an answer, unless it is a 304, and adds the headers that say what is left. */
  charge({ status, body, headers }: Reply): Reply {
    if (status !== 304) this.used = Math.min(this.used + 1, REQUESTS_PER_HOUR);
    return new Reply(status, body, {
      ...headers,
      "x-ratelimit-limit": String(REQUESTS_PER_HOUR),
      "x-ratelimit-used": String(this.used),
      "x-ratelimit-remaining": String(REQUESTS_PER_HOUR - this.used),
      "x-ratelimit-reset": String(Math.ceil(this.resetAt / 1000)),
    });
  }
}
