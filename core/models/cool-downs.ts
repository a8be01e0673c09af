import type { Database } from "../database/client.ts";
import { MODELS_CHANGED } from "../database/wakeups.ts";
import type { Log } from "../log.ts";
import { storable } from "../text.ts";

export interface CoolDown {
  /** The provider asked for no calls before this. */
  pausedUntil: number;
  /** Until then the route is taken only when no other is left. */
  benchedUntil: number;
  reason: string;
}

interface Rest {
  pauseMs: number;
  benchMs: number;
  reason: string;
}

const NONE: CoolDown = { pausedUntil: 0, benchedUntil: 0, reason: "" };

/**
 * Which models and keys are resting. Each process keeps a copy, so a step reads no table.
 * Only durations cross to and from the database, since the workers' clocks may differ.
 */
export class CoolDowns {
  private readonly known = new Map<string, CoolDown>();

  constructor(
    private readonly db: Database,
    private readonly log: Log,
  ) {}

  of(route: string): CoolDown {
    return this.known.get(route) ?? NONE;
  }

  /** Holds here at once, and on other workers as soon as they hear. It never shortens a rest. */
  async start(route: string, rest: Rest): Promise<void> {
    this.lengthen(route, rest);
    await this.db.$executeRaw`
      WITH saved AS (
        INSERT INTO "CoolDown" AS old (route, "pausedUntil", "benchedUntil", reason)
        VALUES (
          ${route}, now() + ${rest.pauseMs}::float * interval '1 ms', now() + ${rest.benchMs}::float * interval '1 ms',
          ${storable(rest.reason)}
        )
        ON CONFLICT (route) DO UPDATE SET
          "pausedUntil" = GREATEST(old."pausedUntil", excluded."pausedUntil"),
          "benchedUntil" = GREATEST(old."benchedUntil", excluded."benchedUntil"),
          reason = excluded.reason
      ), swept AS (
        DELETE FROM "CoolDown" WHERE route <> ${route} AND "benchedUntil" < now() - interval '1 day'
      )
      SELECT pg_notify(${MODELS_CHANGED}, '')`.catch((err: unknown) => this.warn(err));
  }

  /** Takes in what other workers have started. */
  async reload(): Promise<void> {
    const rests = await this.db.$queryRaw<(Rest & { route: string })[]>`
      SELECT route, reason,
        extract(epoch FROM "pausedUntil" - now())::float * 1000 AS "pauseMs",
        extract(epoch FROM "benchedUntil" - now())::float * 1000 AS "benchMs"
      FROM "CoolDown" WHERE GREATEST("pausedUntil", "benchedUntil") > now()`.catch((err: unknown) => this.warn(err));
    for (const [route, { pausedUntil, benchedUntil }] of this.known) {
      if (Math.max(pausedUntil, benchedUntil) < Date.now()) this.known.delete(route);
    }
    for (const rest of rests ?? []) this.lengthen(rest.route, rest);
  }

  private lengthen(route: string, { pauseMs, benchMs, reason }: Rest): void {
    const { pausedUntil, benchedUntil } = this.of(route);
    this.known.set(route, {
      pausedUntil: Math.max(pausedUntil, Date.now() + pauseMs),
      benchedUntil: Math.max(benchedUntil, Date.now() + benchMs),
      reason,
    });
  }

  /** A rest that is not shared costs other workers one refused call, which is no reason to fail a task. */
  private warn(err: unknown): undefined {
    this.log.warn({ err }, "could not share the models' cool-downs");
  }
}
