import { type CronExpression, CronExpressionParser } from "cron-parser";
import type { Schedule } from "../../protocol/api/automations.ts";
import { Failure, messageOf } from "../failure.ts";

const DAY_SECONDS = 86_400;

export function nextTimes({ cron, timeZone }: Schedule, after: Date, count: number): Date[] {
  const times: Date[] = [];
  while (times.length < count) times.push(nextTime({ cron, timeZone }, times.at(-1) ?? after));
  return times;
}

export function nextTime({ cron, timeZone }: Schedule, after: Date): Date {
  return CronExpressionParser.parse(cron, { tz: timeZone, currentDate: after }).next().toDate();
}

/** The schedule in its one spelling, if it can be kept. */
export function checkSchedule(given: Schedule, minSeconds: number): Schedule {
  const cron = given.cron.trim().split(/\s+/).join(" ").toLowerCase();
  const refuse = (why: string): Failure => new Failure("bad_request", `The schedule "${cron}" ${why}`);
  if (!/^(@\w+|\S+( \S+){4,5})$/.test(cron)) {
    throw refuse(
      'needs five fields: minute, hour, day of the month, month and day of the week, as in "0 9 * * mon-fri".',
    );
  }
  const schedule = { cron: cron.replace(/(?<![a-z])l(?![a-z])/g, "L"), timeZone: checkTimeZone(given.timeZone) };
  let gap: number;
  try {
    gap = shortestGap(CronExpressionParser.parse(schedule.cron));
    nextTime(schedule, new Date());
  } catch (error) {
    const problem = messageOf(error).replace(/\.?$/, ".");
    throw refuse(
      /explicit day of month|loop limit/.test(problem) ? "names a day that never comes." : `cannot be read. ${problem}`,
    );
  }
  if (gap < minSeconds) {
    throw refuse(`has runs ${gap} s apart. The least is ${minSeconds} s, which DRYDOCK_SCHEDULE_MIN_SECONDS sets.`);
  }
  return schedule;
}

function checkTimeZone(name: string): string {
  try {
    const { timeZone } = new Intl.DateTimeFormat("en", { timeZone: name || "UTC" }).resolvedOptions();
    // It also turns today's names into old ones, such as Asia/Calcutta.
    return !name || timeZone.toLowerCase() === name.toLowerCase() ? timeZone : name;
  } catch {
    throw new Failure("bad_request", `"${name}" is no time zone. Give a name such as Europe/Berlin, or UTC.`);
  }
}

function shortestGap({ fields: { hour, minute, second } }: CronExpression): number {
  const times = hour.values.flatMap((h) =>
    minute.values.flatMap((m) => second.values.map((s) => (h * 60 + m) * 60 + s)),
  );
  const tomorrow = (times[0] ?? 0) + DAY_SECONDS;
  return times.reduce((least, time, index) => Math.min(least, (times[index + 1] ?? tomorrow) - time), DAY_SECONDS);
}
