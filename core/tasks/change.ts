import type { EventBody } from "../../protocol/events.ts";
import { isAtRest, type Status } from "../../protocol/task.ts";
import type { Core } from "../core.ts";
import type { Row, Transaction } from "../database/client.ts";
import { TASK_ADDRESSED } from "../database/wakeups.ts";
import { Failure } from "../failure.ts";
import { admitJobs, hasLimits } from "../jobs/admission.ts";
import { insertJobs } from "../jobs/turns.ts";
import { addNotifications } from "../notifications/outbox.ts";
import { storable } from "../text.ts";
import { appendEvents } from "./event-log.ts";
import { refreshReports } from "./reports.ts";

export type Cause = Pick<Failure, "code" | "message">;

/** One transaction on one task, whose row it holds locked. */
export class TaskChange {
  private readonly events: EventBody[] = [];
  private readonly jobs: Row.Job[] = [];

  private constructor(
    private readonly core: Core,
    readonly tx: Transaction,
    public task: Row.Task,
  ) {}

  /** Runs `work` on the row that `lock` gives, then stores its events and wakes workers for its jobs. */
  static run<Value>(
    core: Core,
    lock: (tx: Transaction) => Promise<Row.Task>,
    work: (change: TaskChange) => Promise<Value>,
  ): Promise<Value> {
    return TaskChange.runAll(
      core,
      async (tx) => [await lock(tx)],
      ([change]) => work(change as TaskChange),
    );
  }

  /** As `run`, for several tasks in one transaction. */
  static async runAll<Value>(
    core: Core,
    lock: (tx: Transaction) => Promise<Row.Task[]>,
    work: (changes: TaskChange[], tx: Transaction) => Promise<Value>,
  ): Promise<Value> {
    const { value, jobs } = await core.db.$transaction(async (tx) => {
      const changes = (await lock(tx)).map((task) => new TaskChange(core, tx, task));
      const value = await work(changes, tx);
      for (const { task, events } of changes) if (events.length) await appendEvents(tx, task.id, { events });
      return { value, jobs: changes.flatMap((change) => change.jobs) };
    });
    core.queue.dispatch(jobs.filter(({ admitted }) => admitted));
    if (jobs.some(({ admitted }) => !admitted)) void admitJobs(core);
    return value;
  }

  emit(event: EventBody): void {
    this.events.push(event);
  }

  notice(text: string): void {
    this.emit({ type: "notice", level: "info", text });
  }

  /** Adds a job for each attempt, or else one for the run, at the end of this task's line. */
  async addJobs(kind: Row.JobKind, runId: number, attemptIds: (number | null)[] = [null]): Promise<void> {
    const admitted = kind !== "attempt" || !hasLimits(this.core.config);
    this.dispatch(...(await insertJobs(this.tx, this.task, { kind, runId, attemptIds, admitted })));
  }

  dispatch(...jobs: Row.Job[]): void {
    this.jobs.push(...jobs);
  }

  async update(data: Omit<Row.Prisma.TaskUncheckedUpdateInput, "status">): Promise<void> {
    this.task = await this.tx.task.update({ where: { id: this.task.id }, data });
  }

  /** The only place where a task's status changes. `cause` is why it failed, or what it waits for. */
  async moveTo(status: Status, cause?: Cause): Promise<void> {
    const from = this.task.status;
    if (status === from) return;
    // A task at rest moves only for a new run, to publish the last one, or when its wait is called off.
    if (isAtRest(from) && !["queued", "publishing", ...(from === "waiting" ? ["cancelled"] : [])].includes(status)) {
      throw new Error(`A ${from} task cannot become ${status}.`);
    }
    const message = cause ? storable(cause.message) : null;
    this.task = await this.tx.task.update({
      where: { id: this.task.id },
      data: {
        status,
        step: null,
        cause: message,
        causeCode: cause?.code ?? null,
        startedAt: status === "queued" ? null : (this.task.startedAt ?? new Date()),
        archived: isAtRest(status) && this.task.archived,
        endedAt: isAtRest(status) ? new Date() : null,
      },
    });
    this.emit({ type: "status", status, error: status === "failed" ? message : null });
    if (message && status !== "failed") this.notice(message);
    await refreshReports(this.tx, this.task);
    await addNotifications(this.tx, this.task);
  }

  /** Tells the task's workers to look for a message or a cancellation. */
  async alertWorkers(): Promise<void> {
    await this.tx.$executeRaw`SELECT pg_notify(${TASK_ADDRESSED}, ${this.task.id})`;
  }
}

export function changeTask<Value>(
  core: Core,
  id: string,
  work: (change: TaskChange) => Promise<Value>,
): Promise<Value> {
  const lock = async (tx: Transaction): Promise<Row.Task> => {
    const [task] = await tx.$queryRaw<Row.Task[]>`SELECT * FROM "Task" WHERE id = ${id} FOR NO KEY UPDATE`;
    if (!task) throw noSuchTask(id);
    return task;
  };
  return TaskChange.run(core, lock, work);
}

export function noSuchTask(id: string): Failure {
  return new Failure("not_found", `There is no task ${id}.`);
}
