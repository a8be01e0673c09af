// A task's facts, each in a few words.
import type { DiffSize, Status, Task, Verdict } from "../../protocol/task.ts";
import { type Span, styled } from "./output.ts";

const STATUS_COLOURS = {
  queued: "gray",
  preparing: "cyan",
  running: "cyan",
  waiting: "yellow",
  verifying: "cyan",
  publishing: "cyan",
  completed: "green",
  failed: "red",
  cancelled: "gray",
} as const satisfies Record<Status, string>;

const VERDICT_COLOURS = { passed: "green", no_worse: "yellow", failed: "red", untested: "gray" } as const;

const UNITS = [
  ["d", 86_400],
  ["h", 3600],
  ["m", 60],
] as const;

export function shortId({ id }: Pick<Task, "id">): string {
  return id.slice(0, 8);
}

export function statusWord(status: Status): Span {
  return styled(STATUS_COLOURS[status], status);
}

/** A result is "untested" also while its tests are running, which is not worth saying. */
export function hasVerdict({ result, endedAt }: Task): boolean {
  return Boolean(result?.commit) && (endedAt !== null || result?.proof.verdict !== "untested");
}

export function verdictWord(verdict: Verdict): Span {
  return styled(VERDICT_COLOURS[verdict], verdict.replace("_", " "));
}

export function diffWords({ additions, deletions }: Omit<DiffSize, "files">): string {
  return `+${additions} -${deletions}`;
}

export function costWord({ usage: { cost } }: Task): string {
  if (!cost) return "";
  return cost < 0.005 ? "<$0.01" : `$${cost.toFixed(2)}`;
}

export function timeBetween(from: string, to: string | null = null): string {
  const seconds = Math.max(0, ((to ? Date.parse(to) : Date.now()) - Date.parse(from)) / 1000);
  const [unit, size] = UNITS.find(([, size]) => seconds >= 2 * size) ?? ["s", 1];
  return `${Math.floor(seconds / size)}${unit}`;
}
