// Fair queueing on BullMQ's priorities. A line is one user's jobs of one priority in one repository. Each job's turn
// comes a stride after the last of its line, or after the turn now being served. So lines alternate, however long.
import type { Row, Transaction } from "../database/client.ts";

/** A line is served four times as often as one of the next lower priority, and none waits for ever. */
const STRIDES: Record<Row.Priority, number> = { high: 1, normal: 4, low: 16 };

/** BullMQ's priorities end at about twice this, so past it the count starts again at a moment when nothing waits. */
const ROUND = 1 << 20;

export interface NewJobs {
  kind: Row.JobKind;
  runId: number;
  /** One job for each. */
  attemptIds: (number | null)[];
  admitted: boolean;
}

export function insertJobs(tx: Transaction, task: Row.Task, jobs: NewJobs): Promise<Row.Job[]> {
  const { kind, runId, attemptIds, admitted } = jobs;
  const line = `${task.userId} ${task.repositoryId} ${task.priority}`;
  return tx.$queryRaw`
    WITH turns AS (
      SELECT
        max(turn) FILTER (WHERE "workerId" IS NOT NULL) AS served,
        min(turn) FILTER (WHERE "workerId" IS NULL AND admitted) AS next,
        max(turn) FILTER (WHERE "workerId" IS NULL AND line = ${line}) AS own
      FROM "Job" WHERE kind = ${kind}::"JobKind"
    ), last AS (
      SELECT GREATEST(0, own, CASE WHEN next IS NULL THEN served % ${ROUND}::int ELSE LEAST(served, next) END) AS turn
      FROM turns
    )
    INSERT INTO "Job" (kind, "runId", "attemptId", line, admitted, turn)
    SELECT ${kind}::"JobKind", ${runId}, attempt, ${line}, ${admitted}, turn + place * ${STRIDES[task.priority]}::int
    FROM last, unnest(${attemptIds}::int[]) WITH ORDINALITY AS new (attempt, place)
    RETURNING *`;
}
