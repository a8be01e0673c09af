import type { Core } from "../core.ts";
import type { Row } from "../database/client.ts";
import { changeTask } from "../tasks/change.ts";
import { moveAttempt, settleJob } from "../tasks/runs.ts";
import type { Ticket } from "./queue.ts";

const MAX_LOSSES = 3;
/** An outage is hardly ever the job's doing, but one that brings Docker down each time must end too. */
const MAX_TAKEOVERS = 20;

/** Why a job goes back to the queue, and what its task is told. */
const RELEASES = {
  lost: "The worker was lost.",
  stopped: "The worker stopped.",
  outage: "Docker or the database went away.",
};
export type Release = keyof typeof RELEASES;

/** Succeeds once for each ticket, however often the queue delivers it. */
export async function claimJob(
  { config, db }: Core,
  { id, lease }: Ticket,
  workerId: string,
): Promise<Row.Job | undefined> {
  const [job] = await db.$queryRaw<Row.Job[]>`
    UPDATE "Job" SET "workerId" = ${workerId}, "heldUntil" = now() + make_interval(secs => ${config.leaseSeconds})
    WHERE id = ${id} AND lease = ${lease} AND "workerId" IS NULL
    RETURNING *`;
  return job;
}

export async function renewLease({ config, db }: Core, { id, lease }: Ticket): Promise<"held" | "cancelled" | "lost"> {
  const [run] = await db.$queryRaw<{ cancelRequested: boolean }[]>`
    UPDATE "Job" SET "heldUntil" = now() + make_interval(secs => ${config.leaseSeconds})
    FROM "Run" WHERE "Job".id = ${id} AND lease = ${lease} AND "Run".id = "runId"
    RETURNING "cancelRequested"`;
  if (!run) return "lost";
  return run.cancelRequested ? "cancelled" : "held";
}

/**
 * Takes jobs back from workers that went silent, or from an earlier life of `restartedWorker`. A database that has
 * just started gives workers time to be heard. A task that a frozen process has locked is left for a later sweep.
 */
export async function reclaimJobs(core: Core, restartedWorker?: string): Promise<void> {
  const lost = await core.db.$queryRaw<Ticket[]>`
    SELECT "Job".id, kind, lease FROM "Job" JOIN "Run" ON "Run".id = "runId" JOIN "Task" ON "Task".id = "taskId"
    WHERE "workerId" = ${restartedWorker ?? null}
      OR "heldUntil" < now() AND pg_postmaster_start_time() < now() - make_interval(secs => ${core.config.leaseSeconds / 2})
    ORDER BY "Job".id FOR NO KEY UPDATE OF "Task" SKIP LOCKED`;
  for (const ticket of lost) await releaseJob(core, ticket, "lost");
}

/** Puts a held job back in the queue under a new lease, unless it was cancelled or keeps killing its workers. */
export async function releaseJob(core: Core, { id, lease }: Ticket, why: Release): Promise<void> {
  const run = await core.db.run.findFirst({ where: { jobs: { some: { id, lease } } }, select: { taskId: true } });
  if (!run) return;
  await changeTask(core, run.taskId, async (change) => {
    const job = await change.tx.job.findUnique({ where: { id, lease }, include: { run: true } });
    if (!job) return;
    if (job.run.cancelRequested) return settleJob(change, job, { ending: "cancelled" });

    const losses = job.losses + Number(why === "lost" || (why === "outage" && lease >= MAX_TAKEOVERS));
    if (losses > MAX_LOSSES) {
      const message = `Its worker was lost ${losses} times. See the server's log and the machine's memory, then retry.`;
      return settleJob(change, job, { ending: "failed", cause: { code: "worker_lost", message } });
    }
    const data = { lease: lease + 1, losses, workerId: null, heldUntil: null, queuedAt: new Date() };
    change.dispatch(await change.tx.job.update({ where: { id }, data }));
    change.notice(`${RELEASES[why]} The task goes on from its last step.`);
    if (job.attemptId !== null) await moveAttempt(change, job.attemptId, "queued");
  });
}
