/** The agent's time. It stands still while a sandbox opens, the tests run, or the job waits for a worker. */
export class Clock {
  private startedAt: number | undefined;

  constructor(private earlierMs: number) {}

  get ms(): number {
    return this.earlierMs + (this.startedAt === undefined ? 0 : Math.round(performance.now() - this.startedAt));
  }

  async time(work: () => Promise<void>): Promise<void> {
    this.startedAt = performance.now();
    try {
      await work();
    } finally {
      this.earlierMs = this.ms;
      this.startedAt = undefined;
    }
  }
}
