import type { Outcomes, Spending } from "../../protocol/usage.ts";
import { dollars, duration } from "../ui/format.ts";

const NONE = "–";

export function compact(number: number): string {
  return number.toLocaleString("en", { notation: "compact", maximumFractionDigits: 1 });
}

export function percent(share: number | null): string {
  return share === null ? NONE : `${Math.round(share * 100)}%`;
}

export function startTime(ms: number | null): string {
  if (ms === null) return NONE;
  if (ms === 0) return "0";
  if (ms < 1000) return `${Math.round(ms)} ms`;
  return ms < 60_000 ? `${Number((ms / 1000).toFixed(1))} s` : duration(ms);
}

/** What has no price is never shown as free. */
export function costOf({ cost, unpricedCalls }: Spending): string {
  if (!unpricedCalls) return dollars(cost);
  return cost ? `At least ${dollars(cost)}` : "Unknown";
}

/** Of the pull requests that are no longer open. */
export function mergeRate({ merged, closed }: Outcomes): number | null {
  return merged + closed ? merged / (merged + closed) : null;
}

export function cacheRate({ cachedTokens, inputTokens }: Spending): number | null {
  return inputTokens ? cachedTokens / inputTokens : null;
}

export function dayName(day: string): string {
  return new Date(day).toLocaleDateString(undefined, { day: "numeric", month: "short", timeZone: "UTC" });
}
