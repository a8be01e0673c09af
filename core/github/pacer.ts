import { setTimeout as sleep } from "node:timers/promises";
import { RateLimited } from "./errors.ts";

const WRITE_BURST = 10;

/** Keeps one account within GitHub's limits: after a short burst, a write a second, which is at most 70 a minute. */
export class Pacer {
  private nextWriteAt = 0;
  private pausedUntil = 0;

  constructor(private readonly writeGapMs = 1000) {}

  /** Throws at once during a pause, which can last an hour, so that the caller can put the work off. */
  async admit(isWrite: boolean): Promise<void> {
    const now = Date.now();
    if (this.pausedUntil > now) throw new RateLimited(this.pausedUntil - now);
    if (!isWrite) return;
    this.nextWriteAt = Math.max(this.nextWriteAt, now - WRITE_BURST * this.writeGapMs) + this.writeGapMs;
    if (this.nextWriteAt > now) await sleep(this.nextWriteAt - now);
  }

  pause(waitMs: number): RateLimited {
    this.pausedUntil = Date.now() + waitMs;
    return new RateLimited(waitMs);
  }
}
