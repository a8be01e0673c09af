// BullMQ's job schedulers wake an orchestrator on time. The rows say what is due, so a lost queue only delays a run.
import { scheduleOf } from "../../core/automations/automations.ts";
import { resumeBatches } from "../../core/automations/batches.ts";
import { fireDue } from "../../core/automations/firing.ts";
import type { Core } from "../../core/core.ts";
import { MINUTE_MS } from "../../core/deadline.ts";
import type { JobQueue } from "../../core/jobs/queue.ts";
import { every, type Stoppable } from "../../core/periodic.ts";
import { sha256 } from "../../core/secrets.ts";

const TIDY = { opts: { removeOnComplete: true, removeOnFail: true } };

export class Clock implements Stoppable {
  /** Opened with the first schedule, since it holds connections. */
  private queue: ReturnType<JobQueue["clock"]> | undefined;
  private sweep: Stoppable | undefined;
  private isSyncing = false;
  private isStale = false;

  constructor(private readonly core: Core) {}

  start(): void {
    const sweep = async (): Promise<void> => {
      await fireDue(this.core);
      await resumeBatches(this.core);
      this.sync();
    };
    this.sweep = every(this.core.config.leaseSeconds * 1000, this.core.log, sweep, { atOnce: true });
  }

  /** Brings the schedulers into line with the rows. Nothing waits for it, since the queue may be down. */
  sync(): void {
    this.isStale = true;
    if (this.isSyncing || !this.sweep) return;
    [this.isSyncing, this.isStale] = [true, false];
    void this.reconcile()
      .catch((err: unknown) => this.sweep && this.core.log.warn({ err }, "could not update the schedules"))
      .then(() => {
        this.isSyncing = false;
        if (this.isStale) this.sync();
      });
  }

  async stop(): Promise<void> {
    const { sweep } = this;
    this.sweep = undefined;
    await Promise.all([sweep?.stop(), this.queue?.close()]);
  }

  private async reconcile(): Promise<void> {
    const { db, queue } = this.core;
    const rows = await db.automation.findMany({
      where: { nextAt: { not: null } },
      select: { cron: true, timeZone: true },
    });
    if (!this.sweep || (!rows.length && !this.queue)) return;
    this.queue ??= queue.clock(() => fireDue(this.core));
    const { schedulers } = this.queue;

    // Automations with the same times share a scheduler, which is named after them.
    const schedules = rows.flatMap((row) => scheduleOf(row) ?? []);
    const wanted = new Map(schedules.map((schedule) => [sha256(JSON.stringify(schedule)), schedule]));
    for (const { key, next = 0 } of await schedulers.getJobSchedulers()) {
      // One whose next job BullMQ once failed to add stays listed, and never fires again.
      const isAlive = next > Date.now() - MINUTE_MS;
      if (!isAlive || !wanted.delete(key)) await schedulers.removeJobScheduler(key);
    }
    for (const [key, { cron, timeZone }] of wanted) {
      await schedulers.upsertJobScheduler(key, { pattern: cron, tz: timeZone }, TIDY);
    }
  }
}
