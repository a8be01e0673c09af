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

/** Whether it is the task's own result, and so what would be published, merged or followed up. */
export function isOwn({ attempt }: Origin): boolean {
  return attempt === undefined;
}

/** The attempt that the address names, or else the chosen one, and the result that goes with it. */
export function useShown(task: Task, attempts: Attempt[] = []): { number: number; shown: Shown } {
  const [search] = useSearchParams();
  const named = attempts.find(({ number }) => String(number) === search.get("attempt"));
  const attempt = named ?? attempts.find(({ chosen }) => chosen) ?? attempts.find(({ number }) => number === 1);
  const showsTask = !attempt || attempt.chosen || (!named && task.result !== null);
  const { status, result } = showsTask ? task : attempt;
  return {
    number: attempt?.number ?? 1,
    shown: { id: task.id, attempt: showsTask ? undefined : attempt.number, status, result },
  };
}
