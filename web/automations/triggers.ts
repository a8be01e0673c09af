import type { Automation } from "../../protocol/api/automations.ts";

export const USUAL_SCHEDULES = [
  ["", "No schedule"],
  ["0 * * * *", "Every hour"],
  ["0 9 * * *", "Every day at 9:00"],
  ["0 9 * * mon-fri", "On weekdays at 9:00"],
  ["0 9 * * mon", "On Mondays at 9:00"],
] as const;

/** What starts it, in a few words. */
export function triggersOf({ definition: { schedule, webhook } }: Automation): string {
  const [, when = schedule?.cron] = USUAL_SCHEDULES.find(([cron]) => cron === schedule?.cron) ?? [];
  const triggers = [schedule && `${when} (${schedule.timeZone})`, webhook && "Webhook"];
  return triggers.filter(Boolean).join(" · ") || "Only on request";
}
