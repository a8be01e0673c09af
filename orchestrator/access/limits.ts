import type { FastifyRequest } from "fastify";
import ipaddr from "ipaddr.js";
import { LRUCache } from "lru-cache";
import { RateLimiterPrisma, RateLimiterRes } from "rate-limiter-flexible";
import type { Core } from "../../core/core.ts";
import { MINUTE_MS } from "../../core/deadline.ts";
import { Failure } from "../../core/failure.ts";
import type { Actor } from "../../core/people/actor.ts";
import { sha256 } from "../../core/secrets.ts";

const WRONG_TOKENS_A_MINUTE = 20;
const SIGN_INS_A_MINUTE = 60;
const REMEMBERED = 10_000;

export class TooManyRequests extends Failure {
  readonly seconds: number;

  constructor(what: string, waitMs: number) {
    const seconds = Math.max(1, Math.ceil(waitMs / 1000));
    super("too_many_requests", `Too many ${what}. Try again in ${seconds} s.`);
    this.seconds = seconds;
  }
}

/** Counted in PostgreSQL, so that all orchestrators share one count. A right token on a read costs nothing. */
export class Limits {
  private readonly guesses: Counter;
  private readonly signIns: Counter;
  private readonly writes: Counter;
  private readonly wrongTokens = new LRUCache<string, true>({ max: REMEMBERED, ttl: 10 * MINUTE_MS });

  constructor(core: Core) {
    this.guesses = new Counter(core, "wrong tokens", WRONG_TOKENS_A_MINUTE);
    this.signIns = new Counter(core, "sign-ins", SIGN_INS_A_MINUTE);
    this.writes = new Counter(core, "changes", core.config.writesPerMinute);
  }

  /** Refuses the right token too. Otherwise the answer would still tell a guesser when they have hit it. */
  requireNoGuesser(request: FastifyRequest): void {
    this.guesses.requireUnblocked(networkOf(request));
  }

  /** A script that keeps sending one revoked token is not guessing, and must not lock its neighbours out. */
  async noteWrongToken(request: FastifyRequest, token: string): Promise<void> {
    const hash = sha256(token);
    if (this.wrongTokens.has(hash)) return;
    this.wrongTokens.set(hash, true);
    await this.guesses.add(networkOf(request));
  }

  noteSignIn(request: FastifyRequest): Promise<void> {
    return this.signIns.add(networkOf(request));
  }

  async noteWrite({ id, role }: Actor): Promise<void> {
    if (role !== "admin") await this.writes.add(id);
  }
}

class Counter {
  private readonly limiter: RateLimiterPrisma;
  /** Whoever is past the limit is refused from memory, so that a flood does not reach the database. */
  private readonly blocked = new LRUCache<string, true>({ max: REMEMBERED, ttl: MINUTE_MS });

  constructor(
    { db }: Core,
    private readonly what: string,
    points: number,
  ) {
    this.limiter = new RateLimiterPrisma({
      storeClient: db,
      tableName: "rateLimit",
      keyPrefix: what,
      points,
      duration: 60,
    });
  }

  requireUnblocked(key: string): void {
    if (this.blocked.has(key)) throw new TooManyRequests(this.what, this.blocked.getRemainingTTL(key));
  }

  async add(key: string): Promise<void> {
    this.requireUnblocked(key);
    await this.limiter.consume(key).catch((outcome: unknown) => {
      if (!(outcome instanceof RateLimiterRes)) throw outcome;
      this.blocked.set(key, true, { ttl: Math.max(1, outcome.msBeforeNext) });
      throw new TooManyRequests(this.what, outcome.msBeforeNext);
    });
  }
}

/** With IPv6, one client has a whole /64 to choose from. */
function networkOf({ ip = "" }: FastifyRequest): string {
  if (!ipaddr.isValid(ip)) return "unknown";
  const address = ipaddr.process(ip);
  return address.toByteArray().slice(0, 8).join(".");
}
