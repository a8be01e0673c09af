import type { FastifyInstance } from "fastify";
import { collectDefaultMetrics, Gauge, register } from "prom-client";
import type { Core } from "../../core/core.ts";
import { orAbort } from "../../core/deadline.ts";
import { Failure } from "../../core/failure.ts";
import { Status } from "../../protocol/task.ts";

const PROBE_DEADLINE_MS = 3000;

/** What must answer for tasks to be taken, by name. */
export type Probes = Record<string, () => Promise<unknown>>;

export function monitoringRoutes(app: FastifyInstance, { db, queue }: Core, otherProbes: Probes): void {
  const probes: Probes = { PostgreSQL: () => db.$queryRaw`SELECT 1`, "The queue": () => queue.ping(), ...otherProbes };
  const health = {
    config: { access: "open" as const },
    schema: { summary: "200 while tasks can be taken, otherwise 503.", security: [] },
  };
  app.get("/healthz", health, async () => {
    const deadline = AbortSignal.timeout(PROBE_DEADLINE_MS);
    await Promise.all(
      Object.entries(probes).map(([name, probe]) =>
        orAbort(probe(), deadline).catch(() => Promise.reject(new Failure("not_ready", `${name} does not answer.`))),
      ),
    );
    return { status: "ok" };
  });

  collectDefaultMetrics();
  const tasks = new Gauge({
    name: "drydock_tasks",
    help: "Tasks in each status.",
    labelNames: ["status"],
  });
  app.get("/metrics", { schema: { summary: "Prometheus metrics." } }, async (_request, reply) => {
    const counts = await db.task.groupBy({ by: ["status"], _count: true });
    for (const status of Status.options)
      tasks.set({ status }, counts.find((row) => row.status === status)?._count ?? 0);
    return reply.type(register.contentType).send(await register.metrics());
  });
}
