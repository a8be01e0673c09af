// A heartbeat is an automation that works through a checklist, and stays silent unless it finds something.
import type { Database, Row } from "../database/client.ts";
import { shorten } from "../text.ts";

const ALL_CLEAR = "NOTHING_TO_REPORT";
/** PostgreSQL reads this pattern too. */
const SILENCE = new RegExp(`^[\\s\`*".]*${ALL_CLEAR}[\\s\`*".]*$`);
const MAX_RECALLED_LENGTH = 4000;

/** How the idempotency key of a heartbeat's task starts. So a task that ends needs no query to know that it is one. */
export const HEARTBEAT_KEY = "heartbeat:";

type Answer = Pick<Row.Result, "summary" | "commit">;

/** A reply with any other word in it counts as a finding, since hiding one is the worse mistake. */
export function isAllClear({ summary, commit }: Answer): boolean {
  return !commit && SILENCE.test(summary);
}

export function isSilentHeartbeat(task: Pick<Row.Task, "idempotencyKey">, answer: Answer): boolean {
  return Boolean(task.idempotencyKey?.startsWith(HEARTBEAT_KEY)) && isAllClear(answer);
}

export function heartbeatPrompt(checklist: string, lastReport: string | undefined): string {
  const recalled = lastReport && [
    "You last reported what follows. Report none of it again unless it has changed.",
    shorten(lastReport, MAX_RECALLED_LENGTH).replace(/^/gm, "> "),
  ];
  return [
    "This is a routine check. Work through this list:",
    checklist,
    ...(recalled || []),
    `If you find nothing new that needs a person, change no file and reply with only ${ALL_CLEAR}. Otherwise say what you found.`,
  ].join("\n\n");
}

type Report = Answer & Pick<Row.Task, "readOutsider">;

/** What a heartbeat last found in a repository, however many silent runs ago. */
export async function lastReport(
  db: Database,
  automationId: string | null,
  repositoryId: string,
): Promise<Report | undefined> {
  const reports = await db.$queryRaw<Report[]>`
    SELECT r.summary, r.commit, t."readOutsider"
    FROM "Batch" b
    JOIN "BatchItem" i ON i."batchId" = b.id AND i."repositoryId" = ${repositoryId}
    JOIN "Task" t ON t.id = i."taskId" AND t.status = 'completed'
    JOIN "Result" r ON r.id = t."resultId"
    WHERE b."automationId" = ${automationId} AND (r.commit IS NOT NULL OR r.summary !~ ${SILENCE.source})
    ORDER BY b.number DESC LIMIT 1`;
  return reports[0];
}
