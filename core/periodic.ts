import { setTimeout as sleep } from "node:timers/promises";
import type { Log } from "./log.ts";

export interface Stoppable {
  stop(): Promise<void>;
}

/** Runs a chore again and again, never two at once. A failure is logged, and the next turn tries again. */
export function every(intervalMs: number, log: Log, chore: () => Promise<unknown>): Stoppable {
  const stopping = new AbortController();
  const loop = (async () => {
    while (await sleep(intervalMs, true, { signal: stopping.signal }).catch(() => false)) {
      await chore().catch((err: unknown) => log.warn({ err }, "a periodic chore failed"));
    }
  })();
  return {
    stop: () => {
      stopping.abort();
      return loop;
    },
  };
}
