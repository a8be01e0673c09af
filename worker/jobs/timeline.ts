import { Counter, Histogram } from "prom-client";
import type { Row } from "../../core/database/client.ts";
import type { Worker } from "../worker.ts";
import type { RunRow } from "./held-job.ts";

const phaseSeconds = new Histogram({
  name: "drydock_phase_seconds",
  help: "The time that jobs spend in each phase.",
  labelNames: ["phase"],
  buckets: [0.1, 0.5, 2, 10, 30, 120, 600, 3600],
});
const endings = new Counter({
  name: "drydock_jobs_ended_total",
  help: "Jobs that this worker has ended or given back, by how.",
  labelNames: ["kind", "ending"],
});

export interface Phase {
  name: string;
  from: number;
  to: number;
}

/** Where one job's time went, for the metrics, the log and the trace. */
export class Timeline {
  private readonly past: Phase[] = [];
  private current: Omit<Phase, "to">;

  constructor(
    private readonly worker: Pick<Worker, "id" | "core" | "tracing">,
    private readonly job: Row.Job,
    private readonly run: RunRow,
  ) {
    this.current = { name: "queued", from: Math.min(job.queuedAt.getTime(), Date.now()) };
    this.enter(job.kind === "publish" ? "publishing" : "preparing");
  }

  enter(name: string): void {
    if (name === this.current.name) return;
    const now = Date.now();
    this.past.push({ ...this.current, to: now });
    phaseSeconds.observe({ phase: this.current.name }, (now - this.current.from) / 1000);
    this.current = { name, from: now };
  }

  end(ending: string): void {
    this.enter("ended");
    const { id: worker, core, tracing } = this.worker;
    const { kind, lease } = this.job;
    const { taskId: task, id: run } = this.run;
    const facts = { task, run, repository: this.run.task.repositoryId, worker, kind, lease, ending };
    endings.inc({ kind, ending });
    core.log.info(
      { ...facts, phases: this.past.map(({ name, from, to }) => ({ name, ms: to - from })) },
      "a job ended",
    );
    tracing?.record(facts, this.past);
  }
}
