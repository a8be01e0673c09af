// The kernel holds a sandbox to its memory and processes, but tells nobody, and nothing holds it to a share of the
// disk. So the worker asks the engine, whose word the sandbox cannot change, and ends what stays at a limit.
import { setTimeout as sleep } from "node:timers/promises";
import type { Config } from "../../core/config.ts";
import { messageOf } from "../../core/failure.ts";
import { GitError } from "../git/git.ts";
import { filledTheDisk, type Overrun, outOfMemory, tooManyProcesses, wroteTooMuch } from "./overrun.ts";

const MIN_PAUSE_MS = 1000;
/** With many sandboxes each is looked at less often, so that the watch costs the same: 20 looks a second at most. */
const PAUSE_MS_FOR_EACH = 50;
/** The engine walks all the files that a sandbox wrote. It spends at most one part in this many of its time on that. */
const WALK_SHARE = 20;
/** A command that is killed for its memory is news for the agent, which can try a smaller way. This many are not. */
const MAX_MEMORY_KILLS = 5;
/** The kernel may report one shortage many times, and the engine writes to its disk before it passes on each report. */
const SAME_KILL_MS = 2000;
const RECENT_KILL_MS = 10_000;
/** How long after a failure the engine's word on memory may come. A container seldom ends for another reason. */
const EVENT_DELAY_MS: Record<string, number> = { sandbox_error: 500, sandbox_lost: 5000 };
const EVENT_POLL_MS = 100;
/** Forks fail and processes end all the time, so the count hovers just below the limit. */
const NEARLY = 0.95;
const CANNOT_FORK = /EAGAIN|Resource temporarily unavailable|cannot fork/i;

/** What the watch can find out about one sandbox, and do to it. */
export interface Watched {
  writtenMb(): Promise<number>;
  processes(): Promise<number>;
  freeMb(): number;
  /** How many sandboxes there are on this worker. */
  crowd(): number;
  /** Kills its commands. Its work can still be collected. */
  halt(cause: Overrun): void;
  remove(): Promise<void>;
}

export class Watch {
  private timer: NodeJS.Timeout | undefined;
  private writtenMb = 0;
  private walkMs = 0;
  private looksAtProcessLimit = 0;
  private memoryKills = 0;
  private killedAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly sandbox: Watched,
    private readonly config: Config,
  ) {
    this.lookLater();
  }

  stop(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }

  noteMemoryKill(): void {
    if (performance.now() - this.killedAt < SAME_KILL_MS) return;
    this.killedAt = performance.now();
    if (++this.memoryKills === MAX_MEMORY_KILLS) this.sandbox.halt(outOfMemory(this.config));
  }

  /** A sandbox may break at a limit before the watch has seen it there. This gives such a failure its true name. */
  async explain(error: unknown): Promise<unknown> {
    // Git's complaint is of a pack that the sandbox broke off.
    const delayMs = EVENT_DELAY_MS[error instanceof GitError ? "sandbox_error" : String(Object(error).code)];
    if (!delayMs) return error;
    if (CANNOT_FORK.test(messageOf(error))) return tooManyProcesses(this.config);
    if (!this.timer) return error;
    const failedAt = performance.now();
    const [writtenMb, isAtProcessLimit] = await Promise.all([
      this.sandbox.writtenMb().catch(() => 0),
      this.isAtProcessLimit().catch(() => false),
    ]);
    if (writtenMb >= this.config.sandboxDiskMb) return wroteTooMuch(this.config);
    if (isAtProcessLimit) return tooManyProcesses(this.config);
    for (let waitedMs = 0; this.killedAt < failedAt - RECENT_KILL_MS; waitedMs += EVENT_POLL_MS) {
      if (waitedMs >= delayMs || !this.timer) return error;
      await sleep(EVENT_POLL_MS);
    }
    return outOfMemory(this.config);
  }

  private lookLater(): void {
    const usualMs = Math.max(MIN_PAUSE_MS, this.sandbox.crowd() * PAUSE_MS_FOR_EACH, this.walkMs * WALK_SHARE);
    const pauseMs = this.looksAtProcessLimit === 1 ? MIN_PAUSE_MS : usualMs;
    // Sandboxes that started together are not looked at together.
    this.timer = setTimeout(() => this.look(), pauseMs * (1 + Math.random() / 4)).unref();
  }

  private async look(): Promise<void> {
    // If the container or the engine has gone, whoever uses the sandbox hears of that.
    await Promise.allSettled([this.checkDisk(), this.checkProcesses()]);
    if (this.timer) this.lookLater();
  }

  private async checkDisk(): Promise<void> {
    const { sandbox, config } = this;
    const [before, startedAt] = [this.writtenMb, performance.now()];
    this.writtenMb = await sandbox.writtenMb();
    this.walkMs = performance.now() - startedAt;
    const isLargeAndGrowing = this.writtenMb > Math.max(before, config.minFreeDiskMb);
    if (isLargeAndGrowing && sandbox.freeMb() < config.minFreeDiskMb) {
      sandbox.halt(filledTheDisk(this.writtenMb));
      // Collecting its work would take still more of the disk.
      await sandbox.remove();
    } else if (this.writtenMb >= config.sandboxDiskMb) sandbox.halt(wroteTooMuch(config));
  }

  private async checkProcesses(): Promise<void> {
    this.looksAtProcessLimit = (await this.isAtProcessLimit()) ? this.looksAtProcessLimit + 1 : 0;
    if (this.looksAtProcessLimit > 1) this.sandbox.halt(tooManyProcesses(this.config));
  }

  private async isAtProcessLimit(): Promise<boolean> {
    return (await this.sandbox.processes()) >= Math.floor(this.config.sandboxProcesses * NEARLY);
  }
}
