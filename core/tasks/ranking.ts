import { Verdict } from "../../protocol/task.ts";
import type { Row } from "../database/client.ts";
import { proofOf } from "./proof.ts";

export type Candidate = Row.Attempt & { result: Row.Result | null };

const VERDICTS_BEST_FIRST = [Verdict.enum.passed, Verdict.enum.no_worse, Verdict.enum.untested, Verdict.enum.failed];

/** Best first. Each mark counts only where all before it are equal, and lower is better. */
export function rank(attempts: Candidate[]): Candidate[] {
  const marked = attempts.map((attempt) => ({ attempt, marks: marksOf(attempt) }));
  marked.sort((a, b) => a.marks.map((mark, index) => mark - (b.marks[index] ?? 0)).find(Boolean) ?? 0);
  return marked.map(({ attempt }) => attempt);
}

function marksOf({ status, result, number }: Candidate): number[] {
  const proof = result && proofOf(result);
  return [
    Number(status !== "completed"),
    Number(!result?.commit),
    Number(!result),
    VERDICTS_BEST_FIRST.indexOf(proof?.verdict ?? "untested"),
    proof?.warnings.length ?? 0,
    (result?.additions ?? 0) + (result?.deletions ?? 0),
    number,
  ];
}
