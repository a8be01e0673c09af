import type { QuietHours } from "../../protocol/api/notifications.ts";

/** Reads the clock in that zone, so a change to or from summer time needs no care. */
export function isQuiet({ from, until, timeZone }: QuietHours, now: Date): boolean {
  const time = now.toLocaleTimeString("en-GB", { timeZone, hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
  return from < until ? from <= time && time < until : from <= time || time < until;
}
