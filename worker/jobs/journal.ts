import type { Database } from "../../core/database/client.ts";
import type { Ticket } from "../../core/jobs/queue.ts";
import { type Appendix, appendEvents, type Charge } from "../../core/tasks/event-log.ts";
import { headline } from "../../core/text.ts";
import type { EventBody } from "../../protocol/events.ts";

/** Writes that fall within this time share one statement. It grows while the worker or the database is slow. */
const BATCH_MS = { least: 50, most: 200, perMsOfWriting: 20 };
const MAX_UNWRITTEN_BATCHES = 4;
const MAX_PIECE_LENGTH = 16_384;
const STEP_LENGTH = 120;

type Batch = Required<Pick<Appendix, "events" | "transcript" | "charges">> & Pick<Appendix, "step">;

/** Stores a job's events and transcript in order, as they happen, without making the agent wait for the disk. */
export class Journal {
  private batch: Batch = { events: [], transcript: [], charges: [] };
  private timer: NodeJS.Timeout | undefined;
  private written: Promise<void> = Promise.resolve();
  private unwritten = 0;
  private batchMs = BATCH_MS.least;
  private broken = false;

  constructor(
    private readonly db: Database,
    private readonly taskId: string,
    private readonly writer: { ticket: Ticket; attempt: Appendix["attempt"] },
    private readonly onBroken: (error?: unknown) => void,
  ) {}

  event(event: EventBody): void {
    const { events } = this.pending();
    const last = events.at(-1);
    if (last && continues(last, event)) last.text += (event as typeof last).text;
    else events.push(event);
  }

  notice(level: "info" | "warning", text: string): void {
    this.event({ type: "notice", level, text });
  }

  /** Says, in the task list, what the task is doing now. */
  step(text: string): void {
    this.pending().step = headline(text, STEP_LENGTH);
  }

  transcript(position: number, message: unknown): void {
    this.pending().transcript.push({ position, json: JSON.stringify(message) });
  }

  charge(charge: Charge): void {
    this.pending().charges.push(charge);
  }

  /** What took longer to get than a batch does is too dear to lose, so it is written as soon as the caller pauses. */
  hurryAfter(tookMs: number): void {
    if (tookMs >= this.batchMs) setImmediate(() => this.flush());
  }

  /** Waits only if the database has fallen behind, so that a job cannot outrun it. */
  async keepPace(): Promise<void> {
    if (this.unwritten > MAX_UNWRITTEN_BATCHES) await this.written;
  }

  flush(): Promise<void> {
    if (!this.timer) return this.written;
    const { batch } = this;
    clearTimeout(this.timer);
    this.timer = undefined;
    this.batch = { events: [], transcript: [], charges: [] };
    this.unwritten++;
    this.written = this.written.then(() => this.write(batch)).finally(() => this.unwritten--);
    return this.written;
  }

  /** Runs another write after those that came before it, and before those that come after. */
  inTurn<Value>(write: () => Promise<Value>): Promise<Value> {
    const done = this.flush().then(write);
    this.written = done.then(
      () => {},
      () => {},
    );
    return done;
  }

  private pending(): Batch {
    this.timer ??= setTimeout(() => this.flush(), this.batchMs);
    return this.batch;
  }

  /** After one failed write there are no more, so that the transcript has no hole. */
  private async write(batch: Batch): Promise<void> {
    if (this.broken) return;
    const startedAt = performance.now();
    try {
      this.broken = !(await appendEvents(this.db, this.taskId, { ...batch, ...this.writer }));
      if (this.broken) this.onBroken();
      const { least, most, perMsOfWriting } = BATCH_MS;
      this.batchMs = Math.min(most, Math.max(least, (performance.now() - startedAt) * perMsOfWriting));
    } catch (error) {
      this.broken = true;
      this.onBroken(error);
    }
  }
}

function continues(last: EventBody, next: EventBody): last is Extract<EventBody, { type: "text" | "log" }> {
  if (last.type === "text")
    return next.type === "text" && last.thread === next.thread && last.text.length < MAX_PIECE_LENGTH;
  return (
    last.type === "log" && next.type === "log" && last.source === next.source && last.text.length < MAX_PIECE_LENGTH
  );
}
