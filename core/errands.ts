import type { Row, Transaction } from "./database/client.ts";
import { ERRAND_ADDED } from "./database/wakeups.ts";

export interface Timing {
  /** Lower goes first. */
  priority?: number;
  delayMs?: number;
}

/**
 * Stores something to do, in the caller's transaction. One that is already waiting under the same key is
 * replaced and keeps the earlier turn, so many changes to one thing cost one request.
 */
export async function addErrand(
  tx: Transaction,
  tray: Row.Tray,
  key: string,
  errand: object,
  timing: Timing = {},
): Promise<void> {
  const { priority = 1, delayMs = 0 } = timing;
  await tx.$executeRaw`
    WITH added AS (
      INSERT INTO "Errand" (key, tray, json, priority, "dueAt")
      VALUES (${key}, ${tray}::"Tray", ${JSON.stringify(errand)}, ${priority}, now() + make_interval(secs => ${delayMs / 1000}))
      ON CONFLICT (key) DO UPDATE SET
        json = excluded.json,
        revision = "Errand".revision + 1,
        priority = LEAST("Errand".priority, excluded.priority),
        "dueAt" = LEAST("Errand"."dueAt", excluded."dueAt")
    )
    SELECT pg_notify(${ERRAND_ADDED}, '')`;
}
