import type { EventBody } from "../../protocol/events.ts";
import type { Usage } from "../../protocol/task.ts";
import type { Transaction } from "../database/client.ts";
import { TASK_CHANGED } from "../database/wakeups.ts";
import type { Ticket } from "../jobs/queue.ts";

/** What one model call used. A reply that was of no use is billed, but is no step. */
export interface Charge extends Usage {
  model: string;
  steps: number;
}

export interface Appendix {
  events: EventBody[];
  attempt?: { id: number; number: number | null };
  /** Entries for that attempt's transcript. */
  transcript?: { position: number; json: string }[];
  /** Added to the task, the attempt and the day. */
  charges?: Charge[];
  step?: string;
  /** Nothing is written unless this lease still holds. */
  ticket?: Ticket;
}

/**
 * Numbers and stores events, adds up what they cost, and wakes their readers. Returns false if the lease is gone.
 * It is one statement because every step of every agent comes through here.
 */
export async function appendEvents(db: Transaction, taskId: string, appendix: Appendix): Promise<boolean> {
  const { events, attempt, transcript = [], charges = [], step, ticket } = appendix;
  const total = (of: Exclude<keyof Charge, "model">): number => charges.reduce((sum, one) => sum + (one[of] ?? 0), 0);
  const starts = events.some((event) => event.type === "status" && event.status === "running");
  const written = await db.$executeRaw`
    WITH charges AS (
      SELECT model, sum(steps) AS steps, sum("inputTokens") AS input, sum("cachedTokens") AS cached,
        sum("outputTokens") AS output, COALESCE(sum(cost), 0) AS cost, count(*) - count(cost) AS unpriced
      FROM json_to_recordset(${JSON.stringify(charges)}::text::json)
        AS charge (model text, steps int, "inputTokens" float, "cachedTokens" float, "outputTokens" float, cost float)
      GROUP BY model
    ), task AS (
      UPDATE "Task" SET
        "lastEvent" = "lastEvent" + ${events.length}::int,
        step = COALESCE(${step ?? null}::text, step),
        "startMs" = COALESCE("startMs", CASE WHEN ${starts}::boolean THEN extract(epoch FROM now() - "createdAt") * 1000 END),
        steps = steps + ${total("steps")}::int,
        "inputTokens" = "inputTokens" + ${total("inputTokens")}::float,
        "cachedTokens" = "cachedTokens" + ${total("cachedTokens")}::float,
        "outputTokens" = "outputTokens" + ${total("outputTokens")}::float,
        cost = cost + ${charges.some(({ cost }) => cost === null) ? null : total("cost")}::float
      WHERE id = ${taskId} AND (
        ${!ticket}::boolean
        OR EXISTS (SELECT FROM "Job" WHERE id = ${ticket?.id ?? null}::int AND lease = ${ticket?.lease ?? null}::int)
      )
      RETURNING id, "userId", "repositoryId", "lastEvent" - ${events.length}::int AS previous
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
    ), attempt AS (
      UPDATE "Attempt" SET
        steps = steps + ${total("steps")}::int,
        tokens = tokens + ${total("inputTokens") + total("outputTokens")}::float,
        cost = cost + ${total("cost")}::float
      WHERE ${charges.length > 0}::boolean AND id = ${attempt?.id ?? null}::int AND EXISTS (SELECT FROM task)
    ), daily AS (
      INSERT INTO "DailyUsage" AS old
        (day, "userId", "repositoryId", model, steps, "inputTokens", "cachedTokens", "outputTokens", cost, "unpricedCalls")
      SELECT current_date, "userId", "repositoryId", charges.* FROM task, charges
      ORDER BY model -- Tasks share these rows, so they lock them in one order.
      ON CONFLICT (day, "userId", "repositoryId", model) DO UPDATE SET
        steps = old.steps + excluded.steps,
        "inputTokens" = old."inputTokens" + excluded."inputTokens",
        "cachedTokens" = old."cachedTokens" + excluded."cachedTokens",
        "outputTokens" = old."outputTokens" + excluded."outputTokens",
        cost = old.cost + excluded.cost,
        "unpricedCalls" = old."unpricedCalls" + excluded."unpricedCalls"
    )
    SELECT pg_notify(${TASK_CHANGED}, id) FROM task`;
  return written > 0;
}
