// How a worker is seen from outside: in the roster, in its metrics, and on its own port.
import { once } from "node:events";
import { createServer } from "node:http";
import { hostname } from "node:os";
import { Gauge, register } from "prom-client";
import { Failure, messageOf } from "../../core/failure.ts";
import { reportWorker } from "../../core/jobs/workers.ts";
import { version } from "../../core/package.ts";
import { every, type Stoppable } from "../../core/periodic.ts";
import { isAtWork, type WorkerState } from "../../protocol/api/workers.ts";
import type { Worker } from "../worker.ts";
import type { Intake } from "./intake.ts";

const TICK_MS = 500;

/** Keeps the worker's row in the roster: at each change of its state, and several times within a lease. */
export async function announce({ id, core, capacity, engine }: Worker, attempts: Intake): Promise<Stoppable> {
  const { config, log } = core;
  let last = { state: "", at: 0 };
  const report = async (state: WorkerState): Promise<void> => {
    const { slots, memoryMb, freeMemoryMb, freeDiskMb } = capacity;
    capacity.hasColleagues = await reportWorker(core, {
      ...{ id, name: config.workerName ?? hostname(), version, state, running: attempts.held.size },
      ...{ slots, cores: engine.NCPU, memoryMb, freeMemoryMb, freeDiskMb },
      ageSeconds: process.uptime(),
      idleSeconds: attempts.idleAt ? (Date.now() - attempts.idleAt) / 1000 : null,
    });
    last = { state, at: Date.now() };
  };
  const stateNow = (): WorkerState => (attempts.state === "ready" && capacity.isDiskLow ? "low_disk" : attempts.state);

  await report(stateNow());
  const reporting = every(TICK_MS, log, async () => {
    const state = stateNow();
    if (state !== last.state || Date.now() - last.at > (config.leaseSeconds * 1000) / 6) await report(state);
  });
  return { stop: () => reporting.stop().then(() => report("stopped")) };
}

export function measure({ capacity, heavySlots }: Worker, attempts: Intake): void {
  const gauge = (name: string, help: string, read: () => number): void => {
    const metric: Gauge = new Gauge({ name: `drydock_worker_${name}`, help, collect: () => metric.set(read()) });
  };
  gauge("attempts", "Attempts that this worker holds.", () => attempts.held.size);
  gauge("slots", "The most attempts that it would hold.", () => capacity.slots);
  gauge("builds_waiting", "Set-ups and test runs that wait for a core.", () => heavySlots.pendingCount);
  gauge("free_disk_bytes", "Free space for its mirrors and images.", () => capacity.freeDiskMb * 2 ** 20);
}

/** `/healthz` and `/metrics`, for a worker that has no orchestrator in its process. They tell nothing of any task. */
export async function listen(host: string, port: number, attempts: Intake): Promise<Stoppable> {
  const server = createServer(async ({ url }, response) => {
    if (url === "/metrics")
      return response.setHeader("content-type", register.contentType).end(await register.metrics());
    if (url !== "/healthz") return response.writeHead(404).end();
    const { state } = attempts;
    response
      .writeHead(isAtWork(state) ? 200 : 503, { "content-type": "application/json" })
      .end(JSON.stringify({ state }));
  });
  await once(server.listen(port, host), "listening").catch((error: unknown) => {
    const remedy = "Set DRYDOCK_WORKER_PORT or DRYDOCK_HOST.";
    throw new Failure("cannot_listen", `Cannot listen on ${host}:${port} (${messageOf(error)}). ${remedy}`);
  });
  return { stop: async () => server.close().closeAllConnections() };
}
