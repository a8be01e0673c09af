import { count } from "../../../core/text.ts";
import { didRun } from "../runs/test-run.ts";
import type { Evidence } from "./evidence.ts";
import { type Judgement, judge, type Subject } from "./judge.ts";

/** Judges one run of the base, where there is no change to compare, and so no failure is excused. */
export function judgeAlone(evidence: Evidence, subject: Subject): Judgement {
  const { proof } = judge(evidence, subject);
  const { tests, faults, cutShort, exitCode } = evidence.result;
  const ran = tests.filter(didRun);
  const failed = ran.filter(({ outcome }) => outcome === "failed").length;
  const checks = proof.checks.map((check) => (check.exitCode === 0 ? check : { ...check, verdict: "failed" as const }));
  const sentences = [
    faults.length && "Not every test could run.",
    ran.length &&
      (failed
        ? `${failed.toLocaleString("en")} of ${count(ran.length, "test")} failed.`
        : `${count(ran.length, "test")} passed.`),
    cutShort ?? (proof.command && !failed && `The test command ended with exit code ${exitCode}.`),
    ...checks.map(({ name, verdict }) => verdict === "failed" && `The check "${name}" fails.`),
  ];
  const verdict = proof.verdict === "no_worse" ? "failed" : proof.verdict;
  const summary = verdict === "untested" ? proof.summary : sentences.filter(Boolean).join(" ");
  return { proof: { ...proof, verdict, summary, checks }, broke: [], needsRepair: false };
}
