import type { Lane } from "../../protocol/api/listing.ts";
import type { Status } from "../../protocol/task.ts";
import { hasEnded, isAtRest } from "../../protocol/task-rules.ts";

export interface Span {
  status: Status;
  from: number;
  to: number;
}

/** A lane's phases between two times. A wait is one only once work has gone on after it. */
export function spansOf({ phases }: Pick<Lane, "phases">, since: number, now: number): Span[] {
  return phases.flatMap(({ status, at }, index) => {
    const next = phases[index + 1];
    if (hasEnded(status) || (!next && isAtRest(status))) return [];
    const span = { status, from: Math.max(since, Date.parse(at)), to: next ? Date.parse(next.at) : now };
    return span.to > span.from ? span : [];
  });
}

/** The most tasks that workers had at one moment. */
export function mostAtOnce(spans: Span[]): number {
  const steps = spans
    .filter(({ status }) => status !== "queued" && status !== "waiting")
    .flatMap(({ from, to }) => [
      { at: from, by: 1 },
      { at: to, by: -1 },
    ])
    .sort((a, b) => a.at - b.at || a.by - b.by);
  let [current, most] = [0, 0];
  for (const { by } of steps) {
    current += by;
    most = Math.max(most, current);
  }
  return most;
}
