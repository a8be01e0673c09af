import { setTimeout as sleep } from "node:timers/promises";
import { RateLimited } from "./errors.ts";

export const WRITE_BURST = 10;

/** Keeps one account within GitHub's limits: after a short burst, a write a second, which is at most 70 a minute. */
export class Pacer {
  private pausedUntil = 0;

  /** `bookWrite` says how long the next write must wait. Clients that write next to nothing do without. */
  constructor(private readonly bookWrite: () => Promise<number> = async () => 0) {}

  /** Throws at once during a pause, which can last an hour, so that the caller can put the work off. */
  async admit(isWrite: boolean): Promise<void> {
    const now = Date.now();
    if (this.pausedUntil > now) throw new RateLimited(this.pausedUntil - now);
    const waitMs = isWrite ? await this.bookWrite() : 0;
    if (waitMs) await sleep(waitMs);
  }

  pause(waitMs: number): RateLimited {
    this.pausedUntil = Date.now() + waitMs;
    return new RateLimited(waitMs);
  }
}
