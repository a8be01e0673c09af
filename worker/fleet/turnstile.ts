import pLimit from "p-limit";
import { pause } from "../../core/periodic.ts";

/** Work that takes longer is waiting for something, or is stuck, and must not hold up the rest. */
const MAX_HOLD_MS = 1000;

export type Turnstile = <Value>(work: () => Promise<Value>) => Promise<Value>;

/** Lets a few short bursts of work run at once. Hundreds would end no sooner, and leave no core for anything else. */
export function turnstile(atOnce: number): Turnstile {
  const places = pLimit(atOnce);
  return async (work) => {
    const done = new AbortController();
    await new Promise<void>((enter) => {
      void places(() => {
        enter();
        return pause(MAX_HOLD_MS, done.signal);
      });
    });
    return work().finally(() => done.abort());
  };
}
