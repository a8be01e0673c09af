import type { FastifyInstance } from "fastify";
import { Gauge, Histogram, register } from "prom-client";
import type { Core } from "../../core/core.ts";
import { orAbort } from "../../core/deadline.ts";
import { Failure } from "../../core/failure.ts";
import { listWorkers, readBacklog, whyNoWorkIsTaken } from "../../core/jobs/workers.ts";
import { WorkerState } from "../../protocol/api/workers.ts";
import { Status } from "../../protocol/task.ts";
import { route } from "./route.ts";

const PROBE_DEADLINE_MS = 3000;

/** What must answer for tasks to be taken, by name. */
export type Probes = Record<string, () => Promise<unknown>>;

const gauge = (name: string, help: string, ...labelNames: string[]): Gauge => new Gauge({ name, help, labelNames });
const tasks = gauge("drydock_tasks", "Tasks in each status.", "status");
const jobs = gauge("drydock_jobs", "Jobs that are running, queued, or held back by a limit.", "kind", "state");
const longestWait = gauge("drydock_longest_wait_seconds", "How long the oldest queued job has waited.", "kind");
const workers = gauge("drydock_workers", "Workers in each state.", "state");
const errands = gauge("drydock_errands", "What is still to be read from GitHub, or written to it.", "tray");
const requests = new Histogram({
  name: "drydock_request_seconds",
  help: "The time to answer a request.",
  labelNames: ["method", "route", "status"],
  buckets: [0.005, 0.025, 0.1, 0.5, 2.5],
});

export function monitoringRoutes(app: FastifyInstance, core: Core, otherProbes: Probes): void {
  const { db, queue } = core;
  const check = (path: string, summary: string, ask: (deadline: AbortSignal) => Promise<unknown>): void =>
    void app.get(path, { config: { access: "open" }, schema: { summary, security: [] } }, async () => {
      await ask(AbortSignal.timeout(PROBE_DEADLINE_MS));
      return { status: "ok" };
    });

  check("/livez", "200 while this orchestrator can answer requests, otherwise 503.", (deadline) =>
    probe("PostgreSQL", db.$queryRaw`SELECT 1`, deadline),
  );
  check("/healthz", "200 while tasks are being taken, otherwise 503.", async (deadline) => {
    const problem = await probe("PostgreSQL", whyNoWorkIsTaken(core), deadline);
    const probes = Object.entries({ "The queue": () => queue.ping(), ...otherProbes });
    await Promise.all(probes.map(([name, ask]) => probe<unknown>(name, ask(), deadline)));
    if (problem) throw problem;
  });

  route(app, "listWorkers", "admin", async () => {
    const [items, backlog, problem] = await Promise.all([listWorkers(core), readBacklog(core), whyNoWorkIsTaken(core)]);
    const { queued = 0, heldBack = 0 } = backlog.find(({ kind }) => kind === "attempt") ?? {};
    return { items, queued, heldBack, problem: problem?.message ?? null };
  });

  app.addHook("onResponse", async ({ method, routeOptions: { url } }, { statusCode, elapsedTime }) => {
    if (url) requests.observe({ method, route: url, status: statusCode }, elapsedTime / 1000);
  });
  app.get("/metrics", { config: { access: "admin" }, schema: { summary: "Prometheus metrics." } }, async (_, reply) => {
    await measure(core);
    return reply.type(register.contentType).send(await register.metrics());
  });
}

function probe<Value>(name: string, answer: Promise<Value>, deadline: AbortSignal): Promise<Value> {
  return orAbort(answer, deadline).catch(() => Promise.reject(new Failure("not_ready", `${name} does not answer.`)));
}

async function measure(core: Core): Promise<void> {
  const [byStatus, byTray, backlog, roster] = await Promise.all([
    core.db.task.groupBy({ by: ["status"], _count: true }),
    core.db.errand.groupBy({ by: ["tray"], _count: true }),
    readBacklog(core),
    listWorkers(core),
  ]);
  for (const status of Status.options)
    tasks.set({ status }, byStatus.find((row) => row.status === status)?._count ?? 0);
  for (const tray of ["inbox", "outbox"]) errands.set({ tray }, byTray.find((row) => row.tray === tray)?._count ?? 0);
  for (const state of WorkerState.exclude(["stopped"]).options)
    workers.set({ state }, roster.filter((worker) => worker.state === state).length);
  for (const { kind, running, queued, heldBack, longestWaitSeconds } of backlog) {
    for (const [state, count] of Object.entries({ running, queued, held_back: heldBack }))
      jobs.set({ kind, state }, count);
    longestWait.set({ kind }, longestWaitSeconds);
  }
}
