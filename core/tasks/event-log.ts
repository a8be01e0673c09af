import type { EventBody, TaskEvent } from "../../protocol/events.ts";
import type { Row, Transaction } from "../database/client.ts";
import { TASK_CHANGED } from "../database/wakeups.ts";
import type { Ticket } from "../jobs/queue.ts";

export interface Appendix {
  events: EventBody[];
  attempt?: { id: number; number: number | null };
  /** Entries for that attempt's transcript. */
  transcript?: { position: number; json: string }[];
  step?: string;
  /** Nothing is written unless this lease still holds. */
  ticket?: Ticket;
}

/**
 * Numbers and stores events, and wakes their readers. Returns false if the lease is gone.
 * It is one statement because every step of every agent comes through here.
 */
export async function appendEvents(db: Transaction, taskId: string, appendix: Appendix): Promise<boolean> {
  const { events, attempt, transcript = [], step, ticket } = appendix;
  const written = await db.$executeRaw`
    WITH task AS (
      UPDATE "Task"
      SET "lastEvent" = "lastEvent" + ${events.length}::int, step = COALESCE(${step ?? null}::text, step)
      WHERE id = ${taskId} AND (
        ${!ticket}::boolean
        OR EXISTS (SELECT FROM "Job" WHERE id = ${ticket?.id ?? null}::int AND lease = ${ticket?.lease ?? null}::int)
      )
      RETURNING id, "lastEvent" - ${events.length}::int AS previous
    ), events AS (
      INSERT INTO "Event" ("taskId", seq, attempt, json)
      SELECT id, previous + position, ${attempt?.number ?? null}::int, body
      FROM task, unnest(${events.map((event) => JSON.stringify(event))}::text[]) WITH ORDINALITY AS new (body, position)
    ), transcript AS (
      INSERT INTO "TranscriptEntry" ("attemptId", position, json)
      SELECT ${attempt?.id ?? null}::int, position, body
      FROM task, unnest(
        ${transcript.map((entry) => entry.position)}::int[], ${transcript.map((entry) => entry.json)}::text[]
      ) AS new (position, body)
    )
    SELECT pg_notify(${TASK_CHANGED}, id) FROM task`;
  return written > 0;
}

export async function readEvents(db: Transaction, taskId: string, after: number, limit: number): Promise<TaskEvent[]> {
  const rows = await db.$queryRaw<Row.Event[]>`
    SELECT seq, at, attempt, json FROM "Event" WHERE "taskId" = ${taskId} AND seq > ${after} ORDER BY seq LIMIT ${limit}`;
  return rows.map(({ seq, at, attempt, json }) => ({
    seq,
    at: at.toISOString(),
    attempt,
    ...(JSON.parse(json) as EventBody),
  }));
}
