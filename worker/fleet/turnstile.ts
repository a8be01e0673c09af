import pLimit, { type LimitFunction } from "p-limit";
import { orAbort } from "../../core/deadline.ts";
import { pause } from "../../core/periodic.ts";

/** Work that takes longer is waiting for something, or is stuck, and must not hold up the rest. */
const MAX_HOLD_MS = 3000;

/** Lets a few short bursts of work run at once. Hundreds would end no sooner, and leave no core for anything else. */
export class Turnstile {
  private readonly places: LimitFunction;

  constructor(
    atOnce: number,
    private readonly maxHoldMs = MAX_HOLD_MS,
  ) {
    this.places = pLimit(atOnce);
  }

  async pass<Value>(work: () => Promise<Value>, signal?: AbortSignal): Promise<Value> {
    const done = new AbortController();
    const entered = this.hold(() => pause(this.maxHoldMs, done.signal));
    try {
      await (signal ? orAbort(entered, signal) : entered);
      return await work();
    } finally {
      done.abort();
    }
  }

  /** Waits until those who stand in line now have got in. */
  async lineHasMoved(): Promise<void> {
    if (this.places.pendingCount) await this.hold(async () => {});
  }

  /** Resolves on getting a place, which is then kept until `stay` ends. */
  private hold(stay: () => Promise<unknown>): Promise<void> {
    return new Promise((enter) => {
      void this.places(() => {
        enter();
        return stay();
      });
    });
  }
}
