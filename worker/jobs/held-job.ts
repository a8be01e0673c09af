import { setMaxListeners } from "node:events";
import type { Core } from "../../core/core.ts";
import type { Row } from "../../core/database/client.ts";
import { TASK_ADDRESSED } from "../../core/database/wakeups.ts";
import { Failure, messageOf, Wait } from "../../core/failure.ts";
import { claimJob, type Release, releaseJob, renewLease } from "../../core/jobs/leases.ts";
import type { Ticket } from "../../core/jobs/queue.ts";
import { changeTask, type TaskChange } from "../../core/tasks/change.ts";
import { needsAgent } from "../../core/tasks/modes.ts";
import { moveAttempt, type Outcome, settleJob } from "../../core/tasks/runs.ts";
import type { Status } from "../../protocol/task.ts";
import type { Worker } from "../worker.ts";
import { Journal } from "./journal.ts";
import { Timeline } from "./timeline.ts";

export const RUN_INCLUDE = {
  task: { include: { repository: true } },
  parent: true,
  selected: true,
  attempts: { include: { result: true } },
} as const;
export type RunRow = Row.Prisma.RunGetPayload<{ include: typeof RUN_INCLUDE }>;

type Holder = Pick<Worker, "id" | "core" | "engineWatch" | "tracing">;

/** Why a job was told to stop: a person cancelled it, or it goes back to the queue. */
export class Interruption extends Error {
  constructor(readonly kind: "cancelled" | Release) {
    super(`The job was interrupted (${kind}).`);
  }
}

/** A job while this worker holds its lease. Every write goes through here, and is refused once the lease is gone. */
export class HeldJob {
  readonly journal: Journal;
  readonly timeline: Timeline;
  readonly attempt: RunRow["attempts"][number] | undefined;
  /** Set whenever someone may have sent a message. Whoever reads them clears it. */
  mayHaveMessages = true;
  private readonly interruption = new AbortController();
  private readonly core: Core;
  private readonly takenAt = Date.now();
  private lost = false;

  private constructor(
    private readonly holder: Holder,
    private readonly row: Row.Job,
    readonly run: RunRow,
  ) {
    this.core = holder.core;
    setMaxListeners(0, this.signal);
    this.attempt = run.attempts.find(({ id }) => id === row.attemptId);
    this.timeline = new Timeline(holder, row, run);
    this.journal = new Journal(
      this.core.db,
      run.taskId,
      {
        ticket: row,
        attempt: this.attempt && { id: this.attempt.id, number: needsAgent(run.mode) ? this.attempt.number : null },
      },
      (err) => this.giveUp(err),
    );
  }

  static async claim(holder: Holder, ticket: Ticket): Promise<HeldJob | undefined> {
    const row = await claimJob(holder.core, ticket, holder.id);
    if (!row) return undefined;
    const run = await holder.core.db.run.findUniqueOrThrow({ where: { id: row.runId }, include: RUN_INCLUDE });
    return new HeldJob(holder, row, run);
  }

  get signal(): AbortSignal {
    return this.interruption.signal;
  }

  /** Whether another worker, or an earlier life of this one, held the job before. */
  get wasTakenOver(): boolean {
    return this.row.lease > 0;
  }

  /** Whether nothing more of its work can be stored. */
  get isLost(): boolean {
    return this.lost;
  }

  interrupt(kind: Interruption["kind"]): void {
    this.lost ||= kind === "lost";
    this.interruption.abort(new Interruption(kind));
  }

  /** Changes the task, after all that the job has written or begun to write. */
  change<Value>(work: (change: TaskChange) => Promise<Value>): Promise<Value> {
    return this.journal.inTurn(() =>
      changeTask(this.core, this.run.taskId, async (change) => {
        const where = { id: this.row.id, lease: this.row.lease };
        if (!(await change.tx.job.findUnique({ where, select: { id: true } }))) this.interrupt("lost");
        if (this.lost) throw new Interruption("lost");
        return work(change);
      }),
    );
  }

  /** For a change that the work need not wait for. If it cannot be stored, the job is given up. */
  changeLater(work: (change: TaskChange) => Promise<unknown>): void {
    this.change(work).catch((err: unknown) => this.giveUp(err));
  }

  enter(phase: Status, model?: string): void {
    this.signal.throwIfAborted();
    this.timeline.enter(phase);
    this.changeLater((change) => moveAttempt(change, this.row.attemptId ?? 0, phase, { model }));
  }

  /** Asks the database whether the job may go on. Call it before an act that cannot be taken back. */
  async confirm(): Promise<void> {
    const standing = await renewLease(this.core, this.row);
    if (standing !== "held") this.interrupt(standing);
    this.signal.throwIfAborted();
  }

  /**
   * An outage of Docker or the database shows as any kind of error, so it is known by its time: if there was one
   * since the job was taken, the job starts again. Call it before a fault is blamed on the task.
   */
  async ruleOutOutage(): Promise<void> {
    const { engineWatch, core } = this.holder;
    if ((await engineWatch.wasDownSince(this.takenAt)) || (await core.wakeups.wasCutSince(this.takenAt)))
      this.interrupt("outage");
    this.signal.throwIfAborted();
  }

  /** Does the work while keeping the lease, and records how it ended. */
  async perform(work: () => Promise<void>): Promise<void> {
    const check = (): void => void this.confirm().catch(() => {});
    const heartbeat = setInterval(check, (this.core.config.leaseSeconds * 1000) / 3);
    const unwatch = this.core.wakeups.watch(TASK_ADDRESSED, this.run.taskId, () => {
      this.mayHaveMessages = true;
      check();
    });
    let ending = "dropped";
    try {
      // A cancellation between the claim and the watch woke nobody.
      check();
      const outcome = await work().then(
        (): Outcome => ({ ending: "completed" }),
        (error: unknown) => this.outcomeOf(error),
      );
      await this.journal.flush();
      ending = await this.record(this.lost ? await this.whyLost() : outcome);
    } finally {
      this.timeline.end(ending);
      // Whatever the job left running in the background ends with it.
      this.interrupt("stopped");
      clearInterval(heartbeat);
      unwatch();
    }
  }

  private giveUp(err?: unknown): void {
    if (err && !(err instanceof Interruption)) this.core.log.warn({ err }, "could not store a job's progress");
    this.interrupt("lost");
  }

  private async record(outcome: Outcome | Release): Promise<string> {
    if (typeof outcome === "string") return releaseJob(this.core, this.row, outcome).then(() => outcome);
    await this.change((change) => settleJob(change, this.row, outcome));
    return outcome.ending;
  }

  private async whyLost(): Promise<Release> {
    return (await this.core.wakeups.wasCutSince(this.takenAt)) ? "outage" : "lost";
  }

  /** How the job has ended, or else why it is to be taken up again. */
  private async outcomeOf(error: unknown): Promise<Outcome | Release> {
    if (!this.signal.aborted && !(error instanceof Wait)) await this.ruleOutOutage().catch(() => {});
    const reason: unknown = this.signal.aborted ? this.signal.reason : error;
    if (reason instanceof Interruption) return reason.kind === "cancelled" ? { ending: "cancelled" } : reason.kind;
    if (reason instanceof Failure) return { ending: reason instanceof Wait ? "waiting" : "failed", cause: reason };
    this.core.log.error({ err: error, task: this.run.taskId }, "a job failed unexpectedly");
    const message = `Drydock itself failed: ${messageOf(error)}\nThe server's log has the details. Retry the task.`;
    return { ending: "failed", cause: { code: "internal", message } };
  }
}
