// A heartbeat is an automation that works through a checklist, and stays silent unless it finds something.
import type { Row } from "../database/client.ts";
import { shorten } from "../text.ts";

const ALL_CLEAR = "NOTHING_TO_REPORT";
const MAX_RECALLED_LENGTH = 4000;

/** How the idempotency key of a heartbeat's task starts. So a task that ends needs no query to know that it is one. */
export const HEARTBEAT_KEY = "heartbeat:";

export function isHeartbeat({ idempotencyKey }: Pick<Row.Task, "idempotencyKey">): boolean {
  return idempotencyKey?.startsWith(HEARTBEAT_KEY) ?? false;
}

/** A reply with any other word in it counts as a finding, since hiding one is the worse mistake. */
export function isSilentHeartbeat(
  task: Pick<Row.Task, "idempotencyKey">,
  { summary, commit }: Pick<Row.Result, "summary" | "commit">,
): boolean {
  return isHeartbeat(task) && !commit && summary.replace(/[\s`*".]/g, "") === ALL_CLEAR;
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
