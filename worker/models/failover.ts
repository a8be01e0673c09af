import { Failure } from "../../core/failure.ts";
import type { CoolDowns } from "../../core/models/cool-downs.ts";
import { PassingFailure } from "../../core/models/errors.ts";
import type { Route } from "../../core/models/routes.ts";

/** How often a route is tried again when there is no other. */
const MAX_RETRIES: Record<string, number> = { model_rate_limit: 10, model_unavailable: 6 };
const USUAL_RETRIES = 3;
/** With another route to take, a call waits neither more often than this, nor longer. */
const PATIENCE = { retries: 2, waitMs: 10_000 };
const FIRST_WAIT_MS = 500;
const MAX_WAIT_MS = 60_000;
const BENCH_MS = { least: 60_000, forLastingFault: 300_000, most: 3_600_000 };
/** A route that is slow to fail rests this many times as long as it took, so that trying it again costs little. */
const REST_PER_MS_LOST = 5;

/** Waiting does not mend these, but another key or model may not have them. */
const LASTING_FAULTS = new Set(["model_out_of_credit", "model_key_refused", "model_unknown", "model_not_set"]);

interface Trouble {
  failure: Failure;
  tries: number;
  msLost: number;
  retryAt: number;
  givenUp: boolean;
}

/** Decides where one call goes next: the same route after a wait, then the next key, then the next model. */
export class Failover<Way extends Route> {
  private readonly troubles = new Map<Route, Trouble>();

  constructor(
    private readonly routes: Way[],
    private readonly coolDowns: Pick<CoolDowns, "of" | "start">,
  ) {}

  /** The first route that is not benched, else the one that is free soonest. Throws when all are given up. */
  pick(): Way {
    const left = this.routes.filter((route) => !this.troubles.get(route)?.givenUp);
    const route =
      left.find(({ id }) => this.coolDowns.of(id).benchedUntil <= Date.now()) ??
      left.toSorted((a, b) => this.msToWait(a) - this.msToWait(b))[0];
    if (!route) throw this.defeat();
    return route;
  }

  msToWait(route: Route): number {
    const resumeAt = Math.max(this.troubles.get(route)?.retryAt ?? 0, this.coolDowns.of(route.id).pausedUntil);
    return Math.max(0, resumeAt - Date.now());
  }

  /** Why a route is passed over, if it is. */
  complaintAbout(route: Route): string | undefined {
    const { benchedUntil, reason } = this.coolDowns.of(route.id);
    return this.troubles.get(route)?.failure.message ?? (benchedUntil > Date.now() ? reason : undefined);
  }

  /** Takes note of a failed try, and returns the wait before the next on that route. Throws what no route would mend. */
  noteFailure(route: Route, failure: unknown, tookMs: number): number {
    if (!(failure instanceof Failure)) throw failure;
    const passing = failure instanceof PassingFailure ? failure : undefined;
    if (!passing && !LASTING_FAULTS.has(failure.code)) throw failure;

    const before = this.troubles.get(route);
    const [tries, msLost] = [(before?.tries ?? 0) + 1, (before?.msLost ?? 0) + tookMs];
    const askedMs = passing?.retryAfterMs ?? FIRST_WAIT_MS * 2 ** (tries - 1) * (1 + Math.random() / 2);
    const waitMs = Math.round(Math.min(askedMs, MAX_WAIT_MS));
    const givenUp = !passing || tries > (MAX_RETRIES[failure.code] ?? USUAL_RETRIES);
    this.troubles.set(route, { failure, tries, msLost, retryAt: Date.now() + waitMs, givenUp });

    // A rate limit is on one key. An outage is the model's, so its next key starts with no patience left.
    const isRateLimit = failure.code === "model_rate_limit";
    const isHopeless = (isRateLimit ? tries : this.outagesOf(route)) > PATIENCE.retries || waitMs > PATIENCE.waitMs;
    const restMs = passing ? Math.max(BENCH_MS.least, askedMs, msLost * REST_PER_MS_LOST) : BENCH_MS.forLastingFault;
    const benchMs = givenUp || isHopeless ? Math.min(restMs, BENCH_MS.most) : 0;
    const pauseMs = isRateLimit ? waitMs : 0;
    if (benchMs || pauseMs) void this.coolDowns.start(route.id, { pauseMs, benchMs, reason: failure.message });
    return waitMs;
  }

  /** Leaves a route out of this call alone. */
  skip(route: Route, failure: Failure): void {
    this.troubles.set(route, { failure, tries: 0, msLost: 0, retryAt: 0, givenUp: true });
  }

  private outagesOf({ connection }: Route): number {
    let tries = 0;
    for (const [route, { failure, ...trouble }] of this.troubles) {
      const isOutage = failure instanceof PassingFailure && failure.code !== "model_rate_limit";
      if (route.connection === connection && isOutage) tries += trouble.tries;
    }
    return tries;
  }

  /** Has the code of the first choice, and tells of them all. */
  private defeat(): Failure {
    const troubles = this.routes.flatMap((route) => this.troubles.get(route) ?? []);
    const accounts = troubles.map(({ failure, tries }) =>
      failure instanceof PassingFailure
        ? `${failure.message} It was tried ${tries} times. Check the model's server, then retry.`
        : failure.message,
    );
    return new Failure(troubles[0]?.failure.code ?? "model_not_set", [...new Set(accounts)].join("\n"));
  }
}
