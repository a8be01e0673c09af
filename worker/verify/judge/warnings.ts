import { byName } from "../runs/test-run.ts";
import type { Comparison } from "./compare.ts";
import { type Evidence, missingTests } from "./evidence.ts";
import { some, tests } from "./words.ts";

const CHAINED = "The test command stops at its first failure, so any step after the failing tests did not run.";

/** What a reviewer should know before trusting the verdict. */
export function warningsOf(evidence: Evidence, { removed, flaky, stillFailing }: Comparison): string[] {
  const { base, result, survey } = evidence;
  const [before, now] = [byName(base), byName(result)];
  const deleted = removed.filter(({ name }) => !now.has(name));
  const skipped = result.tests.filter(
    ({ name, outcome }) => outcome === "skipped" && before.get(name)?.outcome !== "skipped",
  );
  const gone = new Set(removed);
  const lost = missingTests(evidence).filter((test) => !gone.has(test));

  const warnings: [items: Parameters<typeof some>[0], text: string][] = [
    [deleted, `${tests(deleted, "was", "were")} deleted, renamed or deselected`],
    [deleted.length ? [] : survey.deletedTests, "Test files were deleted"],
    [base.cutShort ? [] : skipped, `${tests(skipped, "is", "are")} newly skipped`],
    [survey.alteredTests, "Assertions or other lines of existing tests were changed"],
    [survey.settings, "Test scripts or runner settings were changed"],
    [result.untestable ? [] : survey.dependencies, "Dependencies were changed, but the tests ran with the base's"],
    [lost, `${tests(lost, "of the base did not get to run")}`],
    [flaky, `${tests(flaky, "is", "are")} flaky, and failed in one of two runs`],
  ];
  return [
    ...warnings.filter(([items]) => items.length).map(([items, text]) => `${text}: ${some(items)}.`),
    ...(stillFailing.length && survey.isChained ? [CHAINED] : []),
    ...(base.cutShort ? [`There is no run of the base to compare with. ${base.cutShort}`] : []),
  ];
}
