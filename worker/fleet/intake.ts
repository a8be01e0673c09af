import { orAbort } from "../../core/deadline.ts";
import type { Inlet, Ticket } from "../../core/jobs/queue.ts";
import { pause } from "../../core/periodic.ts";
import type { WorkerState } from "../../protocol/api/workers.ts";
import { HeldJob } from "../jobs/held-job.ts";
import type { Worker } from "../worker.ts";

const RECHECK_MS = 500;
/** The queue answers every five seconds, even with nothing to give. */
const SILENCE_MS = 15_000;

export interface Work {
  /** What keeps the worker from taking one more of these jobs. */
  obstacle(running: number): WorkerState | undefined;
  /** Waited for after each job that is taken. */
  breathe?(): Promise<unknown>;
  perform(job: HeldJob): Promise<void>;
  afterwards?(): void;
}

/** Takes jobs of one kind from the queue, one by one, for as long as there is room for another. */
export class Intake {
  readonly held = new Set<HeldJob>();
  /** When the queue last had nothing to give. */
  idleAt: number | undefined;
  private readonly underWay = new Set<Promise<void>>();
  private readonly closing = new AbortController();
  private loop: Promise<void> | undefined;
  private freed = new AbortController();
  private unansweredSince: number | undefined;
  private isStopping = false;

  constructor(
    private readonly worker: Worker,
    private readonly inlet: Inlet,
    private readonly work: Work,
  ) {}

  open(): void {
    this.loop = this.takeUntilClosed();
  }

  get state(): WorkerState {
    if (this.closing.signal.aborted) return "draining";
    if (Date.now() - (this.unansweredSince ?? Date.now()) > SILENCE_MS) return "no_queue";
    return this.obstacle ?? "ready";
  }

  /** Takes no more, and waits for the jobs that it has. */
  async drain(): Promise<void> {
    await this.close();
    await Promise.all(this.underWay);
  }

  /** Takes no more, and has its jobs store their work and go back to the queue. */
  async stop(): Promise<void> {
    this.isStopping = true;
    await this.close();
    for (const job of this.held) job.interrupt("stopped");
    await Promise.all(this.underWay);
  }

  private get obstacle(): WorkerState | undefined {
    return this.work.obstacle(this.underWay.size);
  }

  private async close(): Promise<void> {
    this.closing.abort();
    this.freed.abort();
    await Promise.all([this.loop, this.inlet.close()]);
  }

  private async takeUntilClosed(): Promise<void> {
    const { signal } = this.closing;
    while (!signal.aborted) {
      this.freed = new AbortController();
      try {
        if (this.obstacle) await pause(RECHECK_MS, this.freed.signal);
        else if ((await this.takeOne()) && this.work.breathe) await orAbort(this.work.breathe(), signal);
      } catch (err) {
        if (!signal.aborted) this.worker.core.log.warn({ err }, "could not read the queue");
        await pause(RECHECK_MS, signal);
      }
    }
  }

  private async takeOne(): Promise<boolean> {
    const { signal } = this.closing;
    this.unansweredSince ??= Date.now();
    const delivery = await orAbort(this.inlet.next(), signal);
    this.unansweredSince = undefined;
    if (!delivery) {
      this.idleAt = Date.now();
      return false;
    }
    // The room may have gone during the wait.
    if (this.obstacle) return orAbort(delivery.putBack(), signal).then(() => false);

    const done = this.perform(delivery.ticket).finally(() => {
      this.underWay.delete(done);
      this.freed.abort();
    });
    this.underWay.add(done);
    await orAbort(delivery.accept(), signal);
    return true;
  }

  private async perform(ticket: Ticket): Promise<void> {
    try {
      const job = await HeldJob.claim(this.worker, ticket);
      if (!job) return;
      if (this.isStopping) job.interrupt("stopped");
      this.held.add(job);
      await job.perform(() => this.work.perform(job)).finally(() => this.held.delete(job));
      this.work.afterwards?.();
    } catch (err) {
      this.worker.core.log.warn({ err }, "a job was dropped, and will be taken up again when its lease ends");
    }
  }
}
