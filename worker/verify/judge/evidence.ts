import type { Survey } from "../changes/survey.ts";
import type { TestCase } from "../runners/runner.ts";
import { byName, didRun, isWhole, type TestRun } from "../runs/test-run.ts";

/** The runs that are made only where the first two leave a question open. */
export interface FurtherRuns {
  /** The result again, to tell flaky tests from broken ones. */
  rerun: TestRun;
  /** The result's tests on the base's code, to see which of them bite. */
  newTestsOnBase: TestRun;
  /** The base's tests on the result's code, to see what those that are gone would have said. */
  oldTestsOnResult: TestRun;
  /** The base again, to find tests whose names change from run to run. */
  baseAgain: TestRun;
}

export interface Evidence extends Partial<FurtherRuns> {
  base: TestRun;
  result: TestRun;
  survey: Survey;
}

/** Makes the further runs that the first two call for. */
export async function investigate(
  first: Evidence,
  run: (which: keyof FurtherRuns) => Promise<TestRun>,
): Promise<Evidence> {
  const { base, result, survey } = first;
  if (result.cutShort || result.untestable) return first;
  const runIf = (needed: unknown, which: keyof FurtherRuns) => (needed ? run(which) : undefined);

  const before = byName(base);
  const newlyFails = result.tests.some(
    (test) => test.outcome === "failed" && before.get(test.name)?.outcome !== "failed",
  );
  const gone = goneTests(first);
  // A base that failed may have stopped short of some tests, so its list alone cannot show what is gone.
  const mayHideTests =
    !(isWhole(base) && base.exitCode === 0) &&
    (survey.deletedTests.length || survey.replacedSettings.length || (result.perTest && survey.editedTests.length));
  const [rerun, newTestsOnBase, oldTestsOnResult] = await Promise.all([
    runIf(newlyFails && isWhole(result), "rerun"),
    runIf(
      survey.touchesTests && !base.cutShort && result.tests.some(({ outcome }) => outcome === "passed"),
      "newTestsOnBase",
    ),
    runIf(gone.length || (mayHideTests && (result.perTest || result.exitCode === 0)), "oldTestsOnResult"),
  ]);

  const restored = oldTestsOnResult && isWhole(oldTestsOnResult) ? byName(oldTestsOnResult) : undefined;
  const baseAgain = await runIf(restored && gone.some(({ name }) => !restored.has(name)), "baseAgain");
  return { ...first, rerun, newTestsOnBase, oldTestsOnResult, baseAgain };
}

/** The base's tests that the result did not run. */
export function missingTests({ base, result, baseAgain }: Evidence): TestCase[] {
  const now = byName(result);
  const steady = baseAgain && isWhole(baseAgain) ? byName(baseAgain) : undefined;
  return base.tests.filter((test) => didRun(test) && !didRun(now.get(test.name)) && (steady?.has(test.name) ?? true));
}

/** Those of them that no crash explains: they were deleted, skipped or deselected. */
export function goneTests(evidence: Evidence): TestCase[] {
  const { cutShort, perTest, exitCode, faults } = evidence.result;
  const crashed = new Set(faults.map(({ unit }) => unit));
  if (cutShort || crashed.has("") || (!perTest && exitCode !== 0)) return [];
  return missingTests(evidence).filter(({ unit }) => !crashed.has(unit));
}

/** The run whose exit code counts. */
export function lastRun({ result, rerun }: Evidence): TestRun {
  return rerun && isWhole(rerun) ? rerun : result;
}
