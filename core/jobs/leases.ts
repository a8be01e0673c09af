import type { Core } from "../core.ts";
import type { Database, Row } from "../database/client.ts";
import { changeTask } from "../tasks/change.ts";
import { moveAttempt, settleJob } from "../tasks/runs.ts";
import type { Ticket } from "./queue.ts";

export const LEASE_SECONDS = 30;
const MAX_LOSSES = 3;
const REDISPATCH_BATCH = 1000;

/** Succeeds once for each ticket, however often the queue delivers it. */
export async function claimJob(db: Database, { id, lease }: Ticket, workerId: string): Promise<Row.Job | undefined> {
  const [job] = await db.$queryRaw<Row.Job[]>`
    UPDATE "Job" SET "workerId" = ${workerId}, "heldUntil" = now() + make_interval(secs => ${LEASE_SECONDS})
    WHERE id = ${id} AND lease = ${lease} AND "workerId" IS NULL
    RETURNING *`;
  return job;
}

export async function renewLease(db: Database, { id, lease }: Ticket): Promise<"held" | "cancelled" | "lost"> {
  const [run] = await db.$queryRaw<{ cancelRequested: boolean }[]>`
    UPDATE "Job" SET "heldUntil" = now() + make_interval(secs => ${LEASE_SECONDS})
    FROM "Run" WHERE "Job".id = ${id} AND lease = ${lease} AND "Run".id = "runId"
    RETURNING "cancelRequested"`;
  if (!run) return "lost";
  return run.cancelRequested ? "cancelled" : "held";
}

/** Takes jobs back from workers that went silent, or from an earlier life of `restartedWorker`. */
export async function reclaimJobs(core: Core, restartedWorker?: string): Promise<void> {
  const lost = await core.db.$queryRaw<Ticket[]>`
    SELECT id, kind, lease FROM "Job" WHERE "heldUntil" < now() OR "workerId" = ${restartedWorker ?? null}
    ORDER BY id DESC`;
  for (const ticket of lost) await releaseJob(core, ticket, "lost");
}

/** Puts a held job back in the queue under a new lease, unless it was cancelled or keeps killing its workers. */
export async function releaseJob(core: Core, { id, lease }: Ticket, why: "lost" | "stopped"): Promise<void> {
  const run = await core.db.run.findFirst({ where: { jobs: { some: { id } } }, select: { taskId: true } });
  if (!run) return;
  await changeTask(core, run.taskId, async (change) => {
    const job = await change.tx.job.findUnique({ where: { id, lease }, include: { run: true } });
    if (!job) return;
    if (job.run.cancelRequested) return settleJob(change, job, { ending: "cancelled" });

    const losses = job.losses + Number(why === "lost");
    if (losses > MAX_LOSSES) {
      const message = `Its worker was lost ${losses} times. See the server's log and the machine's memory, then retry.`;
      return settleJob(change, job, { ending: "failed", cause: { code: "worker_lost", message } });
    }
    const data = { lease: lease + 1, losses, workerId: null, heldUntil: null };
    change.dispatch(await change.tx.job.update({ where: { id }, data }));
    change.emit({
      type: "notice",
      level: "info",
      text: `The worker ${why === "lost" ? "was lost" : "stopped"}. The task goes on from its last stored result.`,
    });
    if (job.attemptId !== null) await moveAttempt(change, job.attemptId, "queued");
  });
}

/** Sends waiting jobs to the queue again, in case it lost them. It drops the tickets that it still has. */
export async function redispatchJobs({ db, queue }: Core): Promise<void> {
  queue.dispatch(await db.job.findMany({ where: { workerId: null }, orderBy: { id: "asc" }, take: REDISPATCH_BATCH }));
}
