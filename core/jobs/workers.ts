// The roster of workers, and whether work is being taken. All times are the database's, so no two clocks meet.
import { isAtWork, type WorkerReport, type WorkerState, type WorkerView } from "../../protocol/api/workers.ts";
import type { Core } from "../core.ts";
import type { Row } from "../database/client.ts";
import { Failure } from "../failure.ts";

/** Long enough for the sweep to have sent a lost ticket again, several times over. */
const OVERDUE_SECONDS = 60;
const LISTED = 1000;

export interface Presence extends WorkerReport {
  /** How long ago it started, and how long ago it last found the queue empty. */
  ageSeconds: number;
  idleSeconds: number | null;
}

/** Returns whether any other worker is at work. */
export async function reportWorker({ config, db }: Core, presence: Presence): Promise<boolean> {
  const { id, name, version, state, running, slots, cores, memoryMb, freeMemoryMb, freeDiskMb } = presence;
  const others = await db.$queryRaw<{ state: WorkerState }[]>`
    WITH reported AS (
      INSERT INTO "Worker"
        (id, name, version, state, running, slots, cores, "memoryMb", "freeMemoryMb", "freeDiskMb", "startedAt", "seenAt", "idleAt")
      VALUES (
        ${id}, ${name}, ${version}, ${state}, ${running}, ${slots}, ${cores}, ${memoryMb}, ${freeMemoryMb}, ${freeDiskMb},
        now() - make_interval(secs => ${presence.ageSeconds}), now(), now() - make_interval(secs => ${presence.idleSeconds})
      )
      ON CONFLICT (id) DO UPDATE SET
        (name, version, state, running, slots, cores, "memoryMb", "freeMemoryMb", "freeDiskMb", "startedAt", "seenAt", "idleAt") = (
          excluded.name, excluded.version, excluded.state, excluded.running, excluded.slots, excluded.cores,
          excluded."memoryMb", excluded."freeMemoryMb", excluded."freeDiskMb", excluded."startedAt", now(), excluded."idleAt"
        )
    )
    SELECT DISTINCT state FROM "Worker" WHERE id <> ${id} AND "seenAt" > now() - make_interval(secs => ${config.leaseSeconds})`;
  return others.some((other) => isAtWork(other.state));
}

/** Those that have not been stopped. One that was lost is listed for a day. */
export async function listWorkers({ config, db }: Core): Promise<WorkerView[]> {
  const rows = await db.$queryRaw<(Row.Worker & { isSilent: boolean })[]>`
    SELECT *, "seenAt" < now() - make_interval(secs => ${config.leaseSeconds}) AS "isSilent" FROM "Worker"
    WHERE state <> 'stopped' AND "seenAt" > now() - interval '1 day' ORDER BY "isSilent", name, id LIMIT ${LISTED}`;
  return rows.map(({ isSilent, state, startedAt, seenAt, idleAt: _, ...rest }) => ({
    ...rest,
    state: isSilent ? "lost" : (state as WorkerState),
    startedAt: startedAt.toISOString(),
    seenAt: seenAt.toISOString(),
  }));
}

/** The ids of workers that have been silent for so long, through no fault of the database. */
export async function departedWorkers({ db }: Core, seconds: number): Promise<string[]> {
  const rows = await db.$queryRaw<{ id: string }[]>`
    SELECT id FROM "Worker" WHERE GREATEST("seenAt", pg_postmaster_start_time()) < now() - make_interval(secs => ${seconds})`;
  return rows.map(({ id }) => id);
}

export interface Backlog {
  kind: Row.JobKind;
  running: number;
  queued: number;
  heldBack: number;
  longestWaitSeconds: number;
}

export function readBacklog({ db }: Core): Promise<Backlog[]> {
  return db.$queryRaw`
    SELECT kinds.kind::text,
      count("workerId")::int AS running,
      (count(*) FILTER (WHERE "workerId" IS NULL AND admitted))::int AS queued,
      (count(*) FILTER (WHERE NOT admitted))::int AS "heldBack",
      COALESCE(extract(epoch FROM now() - min("queuedAt") FILTER (WHERE "workerId" IS NULL AND admitted)), 0)::float8
        AS "longestWaitSeconds"
    FROM unnest(enum_range(NULL::"JobKind")) AS kinds (kind) LEFT JOIN "Job" USING (kind) GROUP BY kinds.kind`;
}

/** Why a new task would not be taken, if it would not. One that would wait for a busy worker is taken. */
export async function whyNoWorkIsTaken(core: Core): Promise<Failure | undefined> {
  const workers = (await listWorkers(core)).filter(({ state }) => state !== "lost");
  if (!workers.length) return new Failure("not_ready", "No worker is running. Start one with `drydock worker`.");
  if (!workers.some(({ state }) => isAtWork(state))) {
    const states = [...new Set(workers.map(({ state }) => state))];
    return new Failure("not_ready", `No worker can take tasks (${states.join(", ")}).`);
  }
  const overdue = await core.db.$queryRaw<unknown[]>`
    SELECT id FROM "Job" WHERE kind = 'attempt' AND "workerId" IS NULL AND admitted
      AND "queuedAt" + make_interval(secs => ${OVERDUE_SECONDS}) < (SELECT max("idleAt") FROM "Worker") LIMIT 1`;
  const advice = "Check that every process has the same DRYDOCK_REDIS_URL.";
  return overdue.length
    ? new Failure("not_ready", `Tasks wait, but the queue gives workers none. ${advice}`)
    : undefined;
}
