import type { Proof, Verdict } from "../../protocol/proof.ts";
import { isAllClear } from "../automations/heartbeat.ts";
import type { Row } from "../database/client.ts";
import { count } from "../text.ts";
import { proofOf, proofWith } from "./proof.ts";

export type Candidate = Row.Attempt & { result: Row.Result | null };
type Entry = Candidate & { proof: Proof };

interface Criterion {
  /** Lower is better. */
  mark(entry: Entry): number;
  reason(better: Entry, worse: Entry): string;
}

/** Best first. */
const VERDICTS: Record<Verdict, string> = {
  passed: "passed the tests",
  no_worse: "is no worse than the base",
  untested: "is untested",
  failed: "failed the tests",
};

const linesOf = ({ result }: Entry): number => (result?.additions ?? 0) + (result?.deletions ?? 0);

/** Each counts only where all before it are equal. */
const CRITERIA: Criterion[] = [
  {
    mark: ({ status }) => Number(status !== "completed" && status !== "waiting"),
    reason: (better, worse) =>
      better.status === "waiting"
        ? `It can go on, and attempt ${worse.number} cannot.`
        : `It finished, and attempt ${worse.number} did not.`,
  },
  {
    // A heartbeat is silent only if none of its attempts has found anything.
    mark: ({ result }) => Number(result !== null && isAllClear(result)),
    reason: (_, worse) => `It has something to report, and attempt ${worse.number} has not.`,
  },
  {
    mark: ({ status }) => Number(status === "waiting"),
    reason: (_, worse) => `It finished, and attempt ${worse.number} did not.`,
  },
  {
    mark: ({ result }) => Number(!result?.changed),
    reason: (_, worse) => `It made a change, and attempt ${worse.number} made none.`,
  },
  {
    mark: ({ result }) => Number(!result),
    reason: (_, worse) => `It left a result, and attempt ${worse.number} left none.`,
  },
  {
    mark: ({ proof }) => Object.keys(VERDICTS).indexOf(proof.verdict),
    reason: (better, worse) =>
      `It ${VERDICTS[better.proof.verdict]}, and attempt ${worse.number} ${VERDICTS[worse.proof.verdict]}.`,
  },
  {
    mark: ({ proof }) => proof.warnings.length,
    reason: (better, worse) =>
      `It has ${count(better.proof.warnings.length, "warning")}, and attempt ${worse.number} has ${worse.proof.warnings.length}.`,
  },
  {
    mark: ({ proof }) => Number(!proof.fixed.length),
    reason: (better, worse) =>
      `It fixed ${count(better.proof.totals.fixed, "test")}, and attempt ${worse.number} fixed none.`,
  },
  {
    mark: linesOf,
    reason: (better, worse) =>
      `It changes ${count(linesOf(better), "line")}, and attempt ${worse.number} changes ${count(linesOf(worse), "line")}.`,
  },
  {
    mark: ({ number }) => number,
    reason: (_, worse) => `It ties with attempt ${worse.number}, and comes before it.`,
  },
];

/** Best first. */
export function rank(attempts: Candidate[]): Candidate[] {
  return attempts
    .map((attempt) => ({ attempt, entry: entryOf(attempt) }))
    .sort((a, b) => CRITERIA.map(({ mark }) => mark(a.entry) - mark(b.entry)).find(Boolean) ?? 0)
    .map(({ attempt }) => attempt);
}

/** Why `rank` puts one attempt above another, as a sentence about the first. */
export function reasonForRank(better: Candidate, worse: Candidate): string {
  const [first, second] = [entryOf(better), entryOf(worse)];
  return CRITERIA.find(({ mark }) => mark(first) !== mark(second))?.reason(first, second) ?? "";
}

function entryOf(attempt: Candidate): Entry {
  return { ...attempt, proof: attempt.result ? proofOf(attempt.result) : proofWith({ verdict: "untested" }) };
}
