import { useSearchParams } from "wouter";
import type { Attempt, Result, Task } from "../../protocol/task.ts";

/** Where files and logs are fetched from: a task's result, or that of one of its attempts. */
export interface Origin {
  id: string;
  attempt?: number;
}

export interface Shown extends Origin, Pick<Attempt, "status"> {
  result: (Attempt["result"] & Partial<Result>) | null;
}

/** The attempt that the address names, or else the chosen one, and the result that goes with it. */
export function useShown(task: Task, attempts: Attempt[] = []): { number: number; shown: Shown } {
  const [search] = useSearchParams();
  const named = attempts.find(({ number }) => String(number) === search.get("attempt"));
  const attempt = named ?? attempts.find(({ chosen }) => chosen) ?? attempts.find(({ number }) => number === 1);
  const isOwn = !attempt || attempt.chosen || (!named && task.result !== null);
  const { status, result } = isOwn ? task : attempt;
  return {
    number: attempt?.number ?? 1,
    shown: { id: task.id, attempt: isOwn ? undefined : attempt.number, status, result },
  };
}
