import { forEachList } from "../../../core/tasks/proof.ts";
import type { TestList } from "../../../protocol/proof.ts";
import type { Outcome, TestCase } from "../runners/runner.ts";
import { byName, didRun, type TestRun } from "../runs/test-run.ts";
import { type Evidence, goneTests, lastRun } from "./evidence.ts";

export type Comparison = Record<TestList | "unchanged", TestCase[]>;

/** Puts each test in the one list that says what the change did to it. */
export function compare(evidence: Evidence): Comparison {
  const { base, result, newTestsOnBase } = evidence;
  const lists: Comparison = { ...forEachList(() => []), unchanged: [], removed: goneTests(evidence) };
  const before = byName(base);
  const again = byName(lastRun(evidence));
  const withoutChange = newTestsOnBase ? byName(newTestsOnBase) : before;
  const unloadable = failureToLoad(newTestsOnBase ?? base);

  function listFor({ name, unit, outcome }: TestCase): keyof Comparison | undefined {
    const was = before.get(name)?.outcome;
    const second = again.get(name);
    if (didRun(second) && second?.outcome !== outcome) return "flaky";
    if (outcome === "failed") return was === "failed" ? "stillFailing" : "broke";
    if (base.cutShort) return undefined;

    // A file that cannot load without the change takes its old tests down too, but that is no news of them.
    const otherwise: Outcome | undefined = was !== "passed" && unloadable(unit) ? "failed" : was;
    const onBaseCode = didRun(withoutChange.get(name)) ? withoutChange.get(name)?.outcome : otherwise;
    if (onBaseCode === "failed") return "fixed";
    return was === "passed" ? "unchanged" : "added";
  }

  for (const test of result.tests) {
    const list = didRun(test) && listFor(test);
    if (list) lists[list].push(test);
  }
  const crashedBefore = new Set(base.faults.map(({ unit }) => unit));
  for (const { unit, message } of result.faults.filter((fault) => fault.unit))
    lists[crashedBefore.has(unit) ? "stillFailing" : "broke"].push({ name: unit, unit, outcome: "failed", message });
  return lists;
}

/** Says whether a unit failed before any of its tests had run. */
function failureToLoad(run: TestRun): (unit: string) => boolean {
  const crashed = new Set(run.faults.map(({ unit }) => unit));
  const loaded = new Set(run.tests.filter(didRun).map(({ unit }) => unit));
  const allCrashed = crashed.has("") || (!run.perTest && run.exitCode !== 0);
  return (unit) => !run.cutShort && !loaded.has(unit) && (allCrashed || crashed.has(unit));
}
