import { forEachList, proofWith } from "../../../core/tasks/proof.ts";
import { type CheckResult, MAX_LISTED_TESTS, type Proof, type Verdict } from "../../../protocol/proof.ts";
import type { TestCase } from "../runners/runner.ts";
import { compare } from "./compare.ts";
import { type Evidence, lastRun } from "./evidence.ts";
import { checkVerdict } from "./output.ts";
import { problemsOf, ranNoTests } from "./problems.ts";
import { warningsOf } from "./warnings.ts";
import { tally } from "./words.ts";

export const NO_COMMAND = "No test command is known. Set test in .drydock.yml.";
const EXIT_CODE_ONLY =
  "There were no per-test results, so the exit code alone decides. Name a JUnit or TAP file under reports in .drydock.yml.";
const PARTIAL = "The proof is partial: only the tests for the changed files ran.";

export type Subject = Pick<Proof, "commit" | "command" | "partial">;

export interface Judgement {
  proof: Proof;
  /** With their messages. */
  broke: TestCase[];
  /** Whether something is wrong that the base does not have too. */
  needsRepair: boolean;
}

export function judge(evidence: Evidence, subject: Subject): Judgement {
  const { base, result } = evidence;
  const lists = compare(evidence);
  const checks = Object.entries(result.checks).map(
    ([name, run]): CheckResult => ({
      name,
      verdict: checkVerdict(base.checks[name], run),
      exitCode: run.exitCode,
      baseExitCode: base.checks[name]?.exitCode ?? null,
    }),
  );
  const problems = result.untestable ? [] : problemsOf(evidence, lists, checks);
  const whyUntested = problems.length ? undefined : reasonUntested(evidence, subject);
  const isClean = !lists.stillFailing.length && checks.every((check) => check.verdict === "passed");
  const verdict: Verdict = problems.length ? "failed" : whyUntested ? "untested" : isClean ? "passed" : "no_worse";
  const byExitCode = subject.command && !result.perTest && !result.cutShort && !base.perTest && !whyUntested;

  const proof = proofWith({
    ...subject,
    verdict,
    summary:
      [...problems.map(({ text }) => text), whyUntested ?? tally(lists)].filter(Boolean).join(" ") ||
      "The test command succeeded.",
    exitCode: subject.command ? lastRun(evidence).exitCode : null,
    perTest: result.perTest,
    ...forEachList((list) => lists[list].slice(0, MAX_LISTED_TESTS).map(({ name }) => ({ name }))),
    totals: { ...forEachList((list) => lists[list].length), unchanged: lists.unchanged.length },
    checks,
    warnings: [
      whyUntested ?? result.cutShort,
      ...warningsOf(evidence, lists),
      subject.partial && PARTIAL,
      byExitCode && EXIT_CODE_ONLY,
    ].filter((warning) => typeof warning === "string"),
  });
  return { proof, broke: lists.broke, needsRepair: problems.some(({ inherited }) => !inherited) };
}

function reasonUntested(evidence: Evidence, { command }: Subject): string | undefined {
  if (evidence.result.untestable) return evidence.result.untestable;
  if (!command) return NO_COMMAND;
  return ranNoTests(evidence) ? "The test command ran no tests." : undefined;
}
