import { orAbort } from "../../core/deadline.ts";
import type { EventBody } from "../../protocol/events.ts";
import type { Client } from "./prepare.ts";

type Build<Value> = (report: (event: EventBody) => void, signal: AbortSignal) => Promise<Value>;

/** One build that many jobs wait for. Each sees its whole log, and it stops only when none is left. */
export class SharedBuild<Value> {
  readonly done: Promise<Value>;
  private readonly abandoned = new AbortController();
  private readonly waiting = new Set<Client>();
  private readonly events: EventBody[] = [];

  constructor(build: Build<Value>) {
    this.done = build((event) => {
      this.events.push(event);
      for (const job of this.waiting) job.journal.event({ ...event });
    }, this.abandoned.signal);
  }

  get isAbandoned(): boolean {
    return this.abandoned.signal.aborted;
  }

  async join(job: Client): Promise<Value> {
    this.waiting.add(job);
    for (const event of this.events) job.journal.event({ ...event });
    try {
      return await orAbort(this.done, job.signal);
    } finally {
      this.waiting.delete(job);
      if (!this.waiting.size) this.abandoned.abort();
    }
  }
}
