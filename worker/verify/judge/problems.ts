import type { CheckResult } from "../../../protocol/proof.ts";
import { didRun } from "../runs/test-run.ts";
import { evadedTests } from "./account.ts";
import type { Comparison } from "./compare.ts";
import { type Evidence, lastRun } from "./evidence.ts";
import { failsAsBefore, steadyText } from "./output.ts";
import { some } from "./words.ts";

/** A reason for the verdict `failed`. */
export interface Problem {
  /** A sentence. Empty where the tally says it. */
  text: string;
  /** The base has it too, so the agent is not asked to mend it. */
  inherited?: boolean;
}

/** Runners that say in words that they found nothing, and leave no report. */
const NO_TESTS = /^(Ran 0 tests|\[INFO\] (No tests to run|Tests are skipped)|> Task :test (NO-SOURCE|SKIPPED))/m;

export function ranNoTests({ result }: Evidence): boolean {
  return result.perTest ? !result.tests.some(didRun) : NO_TESTS.test(result.log);
}

export function problemsOf(evidence: Evidence, lists: Comparison, checks: CheckResult[]): Problem[] {
  const evaded = evadedTests(evidence);
  return [
    ...suiteProblems(evidence, lists),
    ...(evaded.length
      ? [{ text: `The change removes, skips or deselects tests that do not pass with it: ${some(evaded)}.` }]
      : []),
    // Without per-test results there is no `no_worse`, so there a check that the base fails too still counts.
    ...checks
      .filter(({ verdict }) => verdict === "failed" || (verdict === "no_worse" && !evidence.result.perTest))
      .map(({ name, verdict }) => ({ text: `The check "${name}" fails.`, inherited: verdict === "no_worse" })),
  ];
}

function suiteProblems(evidence: Evidence, { broke, stillFailing, flaky }: Comparison): Problem[] {
  const { base, result, survey } = evidence;
  if (result.cutShort) return [{ text: result.cutShort, inherited: result.cutShort === base.cutShort }];

  if (result.faults.length) {
    const known = new Map(base.faults.map(({ unit, message }) => [unit, steadyText(message)]));
    const isKnown = result.faults.every(({ unit, message }) => known.get(unit) === steadyText(message));
    const where = some(result.faults.map(({ unit, message }) => unit || message));
    const text = `Not every test could run${isKnown ? ", as on the base" : ""}: ${where.replace(/\.$/, "")}.`;
    return [{ text, inherited: isKnown && !broke.length }];
  }

  const last = lastRun(evidence);
  if (base.tests.some(didRun) && !result.tests.some(didRun))
    return [{ text: "No tests ran, though the base has some." }];
  if (broke.length) return [{ text: "" }];
  if (last.exitCode === 0) return [];
  // Some runners take having no tests for a failure.
  if (ranNoTests(evidence) && base.exitCode === result.exitCode && base.perTest === result.perTest) return [];
  if (!result.perTest) return [exitProblem(result.exitCode, failsAsBefore(base, result, survey.paths), "")];

  const newCode = last.stepCodes.find((code, step) => code && !base.stepCodes[step]);
  if (stillFailing.length && base.exitCode !== 0 && !newCode) return [];
  const baseFailedLikewise = base.exitCode === last.exitCode && !base.tests.some(({ outcome }) => outcome === "failed");
  const why = flaky.length ? ", and no run passed as a whole" : ", which no failing test explains";
  return [exitProblem(newCode ?? last.exitCode, base.perTest && baseFailedLikewise && !newCode && !flaky.length, why)];
}

function exitProblem(exitCode: number | null, inherited: boolean, why: string): Problem {
  return {
    text: `The test command ended with exit code ${exitCode}${inherited ? ", as on the base" : why}.`,
    inherited,
  };
}
