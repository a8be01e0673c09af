import { setTimeout as sleep } from "node:timers/promises";
import type { Log } from "./log.ts";

export interface Stoppable {
  stop(): Promise<void>;
}

/** Runs a chore again and again, never two at once. A failure is logged, and the next turn tries again. */
export function every(intervalMs: number, log: Log, chore: () => Promise<unknown>, { atOnce = false } = {}): Stoppable {
  const stopping = new AbortController();
  const loop = (async () => {
    for (let waitMs = atOnce ? 0 : intervalMs; await pause(waitMs, stopping.signal); waitMs = intervalMs) {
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

/** False if the signal cut it short. */
export function pause(ms: number, signal: AbortSignal): Promise<boolean> {
  return sleep(ms, true, { signal }).catch(() => false);
}

export function together(...parts: Stoppable[]): Stoppable {
  return { stop: async () => void (await Promise.all(parts.map((part) => part.stop()))) };
}
