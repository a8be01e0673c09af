import { byName, didRun } from "../runs/test-run.ts";
import { type Evidence, goneTests } from "./evidence.ts";
import { lacksProgram } from "./output.ts";

/**
 * The tests that the change got rid of, and that do not pass on its code.
 * Where the runner could not name them, these are the files that were deleted or changed.
 */
export function evadedTests(evidence: Evidence): string[] {
  const { result, survey, oldTestsOnResult: restored } = evidence;
  if (!restored) return [];
  const [now, then] = [byName(result), byName(restored)];
  const gone = goneTests(evidence);
  const evaded = gone.filter(({ name }) => then.get(name)?.outcome !== "passed").map(({ name }) => name);

  // Where cases are told apart by number, deleting one hands its name to the next.
  const thinned = new Set(gone.map(({ name }) => family(name)));
  for (const { name, outcome } of restored.tests)
    if (outcome === "failed" && (!didRun(now.get(name)) || thinned.has(family(name)))) evaded.push(name);

  const units = new Set([...result.tests.filter(didRun), ...result.faults].map(({ unit }) => unit));
  for (const { unit } of restored.faults) if (unit && !units.has(unit)) evaded.push(unit);
  if (evaded.length) return [...new Set(evaded)];

  if (restored.cutShort) return [...survey.deletedTests, ...survey.editedTests, ...survey.replacedSettings];
  const failedUnnamed = restored.perTest ? restored.faults.some(({ unit }) => !unit) : restored.exitCode !== 0;
  if (!failedUnnamed) return [];
  // To mend a test script that could not start is no evasion.
  const wasMended = result.perTest || lacksProgram(restored);
  return [...survey.deletedTests, ...(wasMended ? [] : survey.replacedSettings)];
}

function family(name: string): string {
  return name.replace(/ \(\d+\)$|[#_]?\d+/g, "");
}
