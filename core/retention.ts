// Old logs are cut to their end. Their events stay, emptied, so that a task's events have no gap.
import type { EventBody } from "../protocol/events.ts";
import type { Core } from "./core.ts";
import type { Database } from "./database/client.ts";
import { DAY_MS, MINUTE_MS } from "./deadline.ts";
import { every, type Stoppable } from "./periodic.ts";

const INTERVAL_MS = 10 * MINUTE_MS;
const TASKS_PER_TURN = 1000;
const EVENTS_PER_READ = 200;
/** The end is where a command says why it failed. */
const KEPT_CHARACTERS = 16_384;
const CUT_NOTE = "[The start of this log was removed because of its age.]\n";
/** The logs of all tasks that ended before this time have been cut. */
const PROGRESS = "logs-cut-until";

export function startRetention({ config: { logDays }, db, log }: Core): Stoppable {
  return every(INTERVAL_MS, log, async () => {
    if (logDays !== "forever") await cutOldLogs(db, new Date(Date.now() - logDays * DAY_MS));
  });
}

/** Repeating it changes nothing, so several orchestrators may do it at once. */
export async function cutOldLogs(db: Database, endedBefore: Date): Promise<void> {
  const progress = await db.setting.findUnique({ where: { key: PROGRESS } });
  const tasks = await db.task.findMany({
    where: { endedAt: { gte: new Date(progress?.value ?? 0), lt: endedBefore }, status: { not: "waiting" } },
    select: { id: true, endedAt: true, lastEvent: true },
    orderBy: { endedAt: "asc" },
    take: TASKS_PER_TURN,
  });
  for (const { id, lastEvent } of tasks) await cutLogs(db, id, lastEvent);
  const value = (tasks[TASKS_PER_TURN - 1]?.endedAt ?? endedBefore).toISOString();
  await db.setting.upsert({ where: { key: PROGRESS }, create: { key: PROGRESS, value }, update: { value } });
}

/** From the newest event back. Each attempt has a log of set-up and one of tests. */
async function cutLogs(db: Database, taskId: string, lastEvent: number): Promise<void> {
  const lengths = new Map<string, number>();
  const noted = new Set<string>();
  for (let upTo = lastEvent; upTo > 0; ) {
    const rows = await db.event.findMany({
      where: { taskId, seq: { lte: upTo }, json: { contains: '"type":"log"' } },
      orderBy: { seq: "desc" },
      take: EVENTS_PER_READ,
    });
    for (const { seq, attempt, json } of rows) {
      const event: EventBody = JSON.parse(json);
      if (event.type !== "log") continue;
      const log = `${event.source} ${attempt}`;
      const lengthAfter = lengths.get(log) ?? 0;
      lengths.set(log, lengthAfter + event.text.length);
      if (lengthAfter < KEPT_CHARACTERS) continue;
      const text = noted.has(log) ? "" : CUT_NOTE;
      noted.add(log);
      if (text !== event.text)
        await db.event.updateMany({ where: { taskId, seq }, data: { json: JSON.stringify({ ...event, text }) } });
    }
    upTo = (rows[EVENTS_PER_READ - 1]?.seq ?? 0) - 1;
  }
}
