import fc from "fast-check";
import { expect, test } from "vitest";
import { isSilentHeartbeat } from "../../core/automations/heartbeat.ts";
import { checkSchedule, nextTime, nextTimes } from "../../core/automations/schedule.ts";
import { rank } from "../../core/tasks/ranking.ts";

test.for([
  ["an hour that the clocks skip", "30 2 * * *", "2027-03-13", ["03-13T07:30", "03-14T07:30", "03-15T06:30"]],
  ["an hour that they repeat", "30 1 * * *", "2027-11-06", ["11-06T05:30", "11-07T05:30", "11-08T06:30"]],
] as const)("a daily run in %s happens once that day", ([, cron, from, expected]) => {
  const times = nextTimes({ cron, timeZone: "America/New_York" }, new Date(from), 3);
  expect(times.map((at) => at.toISOString().slice(5, 16))).toEqual(expected);
});

test("the next time is the next such time on that zone's clocks", () => {
  const timeZone = fc.constantFrom("UTC", "Europe/Berlin", "Asia/Kathmandu", "America/Santiago", "Pacific/Auckland");
  const after = fc.date({ min: new Date("2027-01-01"), max: new Date("2029-01-01"), noInvalidDate: true });
  fc.assert(
    fc.property(timeZone, after, (timeZone, after) => {
      const next = nextTime({ cron: "15 9 * * *", timeZone }, after);
      expect(next.toLocaleTimeString("en-GB", { timeZone })).toBe("09:15:00");
      expect(+next - +after).toBeGreaterThan(0);
      expect(+next - +after).toBeLessThanOrEqual(25 * 3_600_000);
    }),
    { seed: 1 },
  );
});

test.for([
  [" 0  9\t* JUL MON-Fri ", "europe/berlin", "0 9 * jul mon-fri", "Europe/Berlin"],
  ["0 0 l * *", "Asia/Kolkata", "0 0 L * *", "Asia/Kolkata"],
  ["@Daily", "", "@daily", "UTC"],
])("%j in %j is taken as people type it", ([cron, timeZone, ...expected]) => {
  expect(Object.values(checkSchedule({ cron, timeZone }, 300))).toEqual(expected);
});

test.for([
  ["", "UTC", "needs five fields"],
  ["0 9 * *", "UTC", "needs five fields"],
  ["61 9 * * *", "UTC", "got value 61 expected range 0-59"],
  ["H 9 * * *", "UTC", "cannot be read"],
  ["0 0 31 2 *", "UTC", "a day that never comes"],
  ["* 9 * * mon", "UTC", "runs 60 s apart"],
  ["0,58 * * * *", "UTC", "runs 120 s apart"],
  ["0 9 * * *", "Berlin", '"Berlin" is no time zone'],
])("%j in %j is refused with its cause", ([cron, timeZone, cause]) => {
  expect(() => checkSchedule({ cron, timeZone }, 300)).toThrow(cause);
});

test("only a heartbeat that says and changes nothing else is silent", () => {
  const isSilent = (summary: string, commit: string | null = null, idempotencyKey = "heartbeat:1") =>
    isSilentHeartbeat({ idempotencyKey }, { summary, commit });
  expect([isSilent("NOTHING_TO_REPORT"), isSilent("**NOTHING_TO_REPORT**.\n")]).toEqual([true, true]);
  expect([
    isSilent(""),
    isSilent("The disk is full. Otherwise NOTHING_TO_REPORT"),
    isSilent("NOTHING_TO_REPORT", "abc"),
    isSilent("NOTHING_TO_REPORT", null, "batch:1"),
  ]).not.toContain(true);
});

test.for(["completed", "waiting"])("a %s attempt with a finding ranks above one with none", (found) => {
  const attempts = [
    ["failed", ""],
    ["completed", "NOTHING_TO_REPORT"],
    [found, "The disk is full."],
  ].map(([status, summary], index) => ({
    number: index + 1,
    status,
    result: { summary, commit: null, warnings: [], proofJson: '{"verdict":"untested"}' },
  }));
  expect(rank(attempts as never).map(({ number }) => number)).toEqual([3, 2, 1]);
});
