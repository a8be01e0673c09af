// The limits for each user and repository. A job past one is kept from the queue, so it takes no worker's slot.
import type { Config } from "../config.ts";
import type { Core } from "../core.ts";
import type { Row, Transaction } from "../database/client.ts";
import { TASK_CHANGED } from "../database/wakeups.ts";

const NO_LIMIT = 2 ** 31 - 1;
const HELD_BACK = "Waiting for other tasks of its user or repository";

type Limits = Pick<Config, "concurrencyPerUser" | "concurrencyPerRepository">;
type Candidate = Pick<Row.Job, "id" | "admitted"> & Pick<Row.Task, "userId" | "repositoryId">;

export function hasLimits({ concurrencyPerUser, concurrencyPerRepository }: Limits): boolean {
  return Boolean(concurrencyPerUser ?? concurrencyPerRepository);
}

/** Queues the jobs that now fit. It never fails, since the sweep calls it again. */
export async function admitJobs({ config, db, log, queue }: Core): Promise<void> {
  const admit = async (tx: Transaction): Promise<Row.Job[]> => {
    await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('drydock admission'))`;
    const ids = thoseThatFit(await candidates(tx, config), config);
    const data = { admitted: true, queuedAt: new Date() };
    const admitted = await tx.job.updateManyAndReturn({ where: { id: { in: ids } }, data });
    await explainWaiting(tx);
    return admitted;
  };
  try {
    if (await db.job.findFirst({ where: { admitted: false }, select: { id: true } }))
      queue.dispatch(await db.$transaction(admit));
  } catch (err) {
    log.warn({ err }, "could not admit jobs");
  }
}

/** Of jobs in the order of their turns, those that can join the admitted ones. */
export function thoseThatFit(jobs: Candidate[], limits: Limits): number[] {
  const { concurrencyPerUser = NO_LIMIT, concurrencyPerRepository = NO_LIMIT } = limits;
  const taken = new Map<string, number>();
  const takenBy = (id: string): number => taken.get(id) ?? 0;
  const take = ({ userId, repositoryId }: Candidate): void => {
    for (const id of [userId, repositoryId]) taken.set(id, takenBy(id) + 1);
  };
  for (const job of jobs) if (job.admitted) take(job);

  const ids = [];
  for (const job of jobs) {
    if (job.admitted || takenBy(job.userId) >= concurrencyPerUser) continue;
    if (takenBy(job.repositoryId) >= concurrencyPerRepository) continue;
    take(job);
    ids.push(job.id);
  }
  return ids;
}

/** All that are admitted, and of each line no more than could be. */
function candidates(tx: Transaction, limits: Limits): Promise<Candidate[]> {
  const most = Math.min(limits.concurrencyPerUser ?? NO_LIMIT, limits.concurrencyPerRepository ?? NO_LIMIT);
  return tx.$queryRaw`
    SELECT job.id, admitted, "userId", "repositoryId"
    FROM (
      SELECT *, row_number() OVER (PARTITION BY line, admitted ORDER BY turn, id) AS place FROM "Job" WHERE kind = 'attempt'
    ) job JOIN "Run" ON "Run".id = "runId" JOIN "Task" ON "Task".id = "taskId"
    WHERE admitted OR place <= ${most}::bigint ORDER BY turn, job.id`;
}

async function explainWaiting(tx: Transaction): Promise<void> {
  await tx.$executeRaw`
    WITH told AS (
      UPDATE "Task" SET step = ${HELD_BACK} WHERE id IN (
        SELECT "Task".id FROM "Job" JOIN "Run" ON "Run".id = "runId" JOIN "Task" ON "Task".id = "taskId"
        WHERE NOT admitted AND status = 'queued' AND step IS NULL FOR NO KEY UPDATE OF "Task" SKIP LOCKED
      ) RETURNING id
    )
    SELECT pg_notify(${TASK_CHANGED}, id) FROM told`;
}
