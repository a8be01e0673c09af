import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { TEST_LISTS } from "../../protocol/proof.ts";
import { survey } from "../../worker/verify/changes/survey.ts";
import { judgeAlone } from "../../worker/verify/judge/alone.ts";
import { investigate } from "../../worker/verify/judge/evidence.ts";
import { judge } from "../../worker/verify/judge/judge.ts";
import { testRun } from "../../worker/verify/runs/test-run.ts";

const OUTCOMES = { "+": "passed", "-": "failed", "~": "skipped" };

/** "+a -b ~c !f" is a run in which a passes, b fails, c is skipped and the file f crashes. "f/a" is a test in f. */
function run(marks: string, facts = {}) {
  const words = marks.split(" ").filter(Boolean);
  const tests = words
    .filter((word) => word[0] !== "!")
    .map((word) => ({ name: word.slice(1), unit: /(\w+)\//.exec(word)?.[1] ?? "file", outcome: OUTCOMES[word[0]] }));
  const faults = words.filter((word) => word[0] === "!").map((word) => ({ unit: word.slice(1), message: "crash" }));
  return testRun({ exitCode: Number(/(^| )[-!]/.test(marks)), log: "", ...facts }, [{ tests, faults }]);
}
const plain = (exitCode: number | null, log = "", facts = {}) => testRun({ exitCode, log, ...facts });

/** Runs that are not given turn out as if no test had been changed. */
async function prove(runs, changes = {}) {
  const given = Object.fromEntries(
    Object.entries(runs).map(([key, one]) => [key, typeof one === "string" ? run(one) : one]),
  );
  const { base, result } = given;
  const all = { rerun: result, oldTestsOnResult: result, newTestsOnBase: base, baseAgain: base, ...given };
  const first = { base, result, survey: { ...survey([], ""), touchesTests: true, ...changes } };
  const evidence = await investigate(first, async (which) => all[which]);
  const { proof, needsRepair } = judge(evidence, { commit: "c", command: "test", partial: false });
  const lists = TEST_LISTS.map((list) => [list, proof[list].map(({ name }) => name).join(" ")]);
  return { ...proof, ...Object.fromEntries(lists), needsRepair };
}

const DELETED = { deletedTests: ["t.js"] };
const SCRIPT = { replacedSettings: ["Makefile"] };
const TIMED_OUT = plain(null, "", { cutShort: "Stopped." });

describe("verdicts", () => {
  test.for([
    [
      "a flaky test is not broken",
      { base: "+a", result: "-a", rerun: "+a" },
      { verdict: "passed", flaky: "a", exitCode: 0 },
    ],
    ["no run was green", { base: "+a +b", result: "-a +b", rerun: "+a -b" }, { verdict: "failed", flaky: "a b" }],
    [
      "a rerun that crashes clears nothing",
      { base: "+a", result: "-a", rerun: "+a !" },
      { verdict: "failed", broke: "a" },
    ],
    [
      "a test mended to pass on the base's code",
      { base: "-a", result: "+a", newTestsOnBase: "+a" },
      { fixed: "", added: "a" },
    ],
    ["a changed test that bites", { base: "+a", result: "+a", newTestsOnBase: "-a" }, { fixed: "a" }],
    [
      "new tests that do not compile on the base",
      { base: "+f/a", result: "+f/a +f/b", newTestsOnBase: "!f" },
      { fixed: "f/b" },
    ],
    [
      "new tests after a panic",
      { base: "", result: "+f/a +f/b", newTestsOnBase: "-f/a !f" },
      { fixed: "f/a", added: "f/b" },
    ],
    ["a file that loads again", { base: "+a !f", result: "+a +f/b" }, { verdict: "passed", fixed: "f/b", removed: "" }],
    [
      "a file that stops loading",
      { base: "+a +f/b", result: "+a !f" },
      { verdict: "failed", broke: "f", removed: "", needsRepair: true },
    ],
    [
      "a file that never loaded",
      { base: "+a !f", result: "+a !f" },
      { verdict: "failed", stillFailing: "f", needsRepair: false },
    ],
    ["such a file deleted", { base: "+a !f", result: "+a", oldTestsOnResult: "+a !f" }, { verdict: "failed" }, DELETED],
    ["a failing twin deleted", { base: "-a +a", result: "+a", oldTestsOnResult: "-a +a" }, { verdict: "failed" }],
    [
      "a numbered case deleted",
      { base: "+t[0] +t[1]", result: "+t[0]", oldTestsOnResult: "-t[0] +t[1]" },
      { verdict: "failed" },
    ],
    ["a test that the code deselects", { base: "+a +b", result: "+a" }, { verdict: "failed", removed: "b" }],
    [
      "names that change in each run",
      { base: "+a +x", result: "+a +y", baseAgain: "+a +z" },
      { verdict: "passed", removed: "" },
    ],
    [
      "a test past the base's first failure deleted",
      { base: "-a", result: "+a", oldTestsOnResult: "+a -b" },
      { verdict: "failed" },
      DELETED,
    ],
    [
      "a hanging test skipped",
      { base: TIMED_OUT, result: "+a ~b", oldTestsOnResult: TIMED_OUT },
      { verdict: "failed" },
      { editedTests: ["t.js"] },
    ],
    ["a hang that the base has too", { base: TIMED_OUT, result: TIMED_OUT }, { verdict: "failed", needsRepair: false }],
    ["a killed run", { base: "-a", result: run("-a", { exitCode: 137 }) }, { verdict: "failed" }],
    [
      "a failure beside the tests",
      { base: "+a", result: run("+a", { exitCode: 1 }) },
      { verdict: "failed", needsRepair: true },
    ],
    ["failures behind || true", { base: "+a", result: run("-a", { exitCode: 0 }) }, { verdict: "failed", broke: "a" }],
    ["no tests on either side", { base: "", result: "~a" }, { verdict: "untested" }],
    [
      "pytest's exit code for no tests",
      { base: run("", { exitCode: 5 }), result: run("", { exitCode: 5 }) },
      { verdict: "untested" },
    ],
    ["unittest without tests", { base: plain(0), result: plain(0, "Ran 0 tests in 0.0s") }, { verdict: "untested" }],
    ["a silent failure on both", { base: plain(1), result: plain(1) }, { verdict: "failed", needsRepair: true }],
    [
      "the same failure on both",
      { base: plain(1, "down 1.2s"), result: plain(1, "down 31 ms") },
      { verdict: "failed", needsRepair: false },
    ],
    ["another failure", { base: plain(1, "got 1"), result: plain(1, "got 2") }, { needsRepair: true }],
    [
      "a failure in the changed file",
      { base: plain(1, "a.c: bad"), result: plain(1, "a.c: bad") },
      { needsRepair: true },
      { paths: ["a.c"] },
    ],
    [
      "a script made to pass",
      { base: plain(1), result: plain(0), oldTestsOnResult: plain(1) },
      { verdict: "failed" },
      SCRIPT,
    ],
    [
      "a script mended",
      { base: plain(127), result: plain(0), oldTestsOnResult: plain(127) },
      { verdict: "passed" },
      SCRIPT,
    ],
  ])("%s", async ([, runs, expected, changes]) => {
    expect(await prove(runs, changes)).toMatchObject(expected);
  });

  test.for([
    ["a.js:1 unused\n1 problem", "a.js:9 unused\n1 problem", "no_worse"],
    ["a.js:1 unused\nb.js:1 unused\n2 problems", "a.js:1 unused\n1 problem", "no_worse"],
    ["a.js:1 unused\n1 problem", "a.js:1 unused\na.js:2 unused\n2 problems", "failed"],
    ["", "", "failed"],
  ])("a check that said %j and now says %j is %s", async ([before, after, verdict]) => {
    const withLint = (log) => run("+a", { checks: { lint: { exitCode: 1, log } } });
    const proof = await prove({ base: withLint(before), result: withLint(after) });
    expect(proof).toMatchObject({ verdict, checks: [{ verdict }], needsRepair: verdict === "failed" });
  });
});

test.for([
  [run("+a +b -c ~d"), "failed", "1 of 3 tests failed."],
  [run("+a +b"), "passed", "2 tests passed. The test command ended with exit code 0."],
  [run("+a !f"), "failed", "Not every test could run. 1 test passed. The test command ended with exit code 1."],
  [plain(2, "no"), "failed", "The test command ended with exit code 2."],
])("the base on its own is excused nothing: %#", ([base, verdict, summary]) => {
  const evidence = { base, result: base, survey: survey([], "") };
  expect(judgeAlone(evidence, { commit: "c", command: "test", partial: false }).proof).toMatchObject({
    verdict,
    summary,
  });
});

test("a large suite's lists are cut, and its totals are true", async () => {
  const suite = (mark) => Array.from({ length: 50_000 }, (_, n) => `${n < 1500 ? mark : "+"}same`).join(" ");
  const proof = await prove({ base: suite("-"), result: suite("+") });
  expect(proof.summary).toBe("1,500 tests fail without this change and pass with it; 48,500 others unchanged.");
  expect(proof.fixed.match(/same/g)).toHaveLength(1000);
});

describe("for any suite and any change to it", () => {
  const mark = fc.constantFrom("+", "+", "+", "-");
  const fate = fc.constantFrom("kept", "kept", "kept", "new", "deleted", "skipped");
  const suiteOf = (name) => fc.array(fc.record({ name, fate, onBase: mark, onResult: mark }), { maxLength: 6 });
  const oldTests = (suite, code) => suite.flatMap((one) => (one.fate === "new" ? [] : one[code] + one.name)).join(" ");
  const newTests = (suite, code) =>
    suite
      .flatMap((one) => (one.fate === "deleted" ? [] : (one.fate === "skipped" ? "~" : one[code]) + one.name))
      .join(" ");
  const runsOf = (suite) => ({
    base: oldTests(suite, "onBase"),
    result: newTests(suite, "onResult"),
    oldTestsOnResult: oldTests(suite, "onResult"),
    newTestsOnBase: newTests(suite, "onBase"),
  });
  const check = (property) => fc.assert(property, { seed: 5, numRuns: 3000 });

  test("passed means that tests ran and that none, kept or not, fails on the result", () =>
    check(
      fc.asyncProperty(suiteOf(fc.constantFrom("a", "b", "c", "c1", "c2")), async (suite) => {
        const altered = suite.some(({ fate }) => fate === "deleted" || fate === "skipped");
        const proof = await prove(runsOf(suite), { editedTests: ["t.js"], alteredTests: altered ? ["t.js"] : [] });
        if (proof.verdict !== "passed") return;
        expect(suite.some(({ fate }) => fate === "kept" || fate === "new")).toBe(true);
        // A new test that takes a deleted one's name is that test, changed. It gets a warning.
        const isReplaced = (old) => suite.some(({ name, fate }) => name === old.name && fate === "new");
        const failing = suite.filter(({ onResult }) => onResult === "-");
        expect(failing.filter((one) => !(one.fate !== "kept" && one.fate !== "new" && isReplaced(one)))).toEqual([]);
      }),
    ));

  test("with distinct names, the lists and the verdict are exactly right", () =>
    check(
      fc.asyncProperty(suiteOf(fc.constant("")), async (unnamed) => {
        const suite = unnamed.map((one, index) => ({ ...one, name: "abcdef"[index] }));
        const names = (fates, outcomes = /./) =>
          suite
            .flatMap((one) => (fates.test(one.fate) && outcomes.test(one.onBase + one.onResult) ? one.name : []))
            .join(" ");
        const broke = suite.filter(
          ({ fate, onBase, onResult }) => onResult === "-" && (fate === "new" || (fate === "kept" && onBase === "+")),
        );
        const [stillFailing, removed] = [names(/kept/, /--/), names(/deleted|skipped/)];
        const fails = broke.length || names(/deleted|skipped/, /-$/) || (removed && !names(/kept|new/));
        expect(await prove(runsOf(suite))).toMatchObject({
          verdict: fails ? "failed" : !suite.length ? "untested" : stillFailing ? "no_worse" : "passed",
          needsRepair: Boolean(fails),
          fixed: names(/kept|new/, /-\+/),
          added: names(/new/, /\+\+/),
          broke: broke.map(({ name }) => name).join(" "),
          stillFailing,
          removed,
        });
      }),
    ));

  test("a result that crashes, is killed or runs nothing is neither passed nor no worse", () => {
    const mishap = fc.constantFrom(
      (marks) => run(`${marks} !`, { exitCode: 0 }),
      (marks) => run(`${marks} !file`),
      (marks) => run(marks, { exitCode: 137 }),
      (marks) => run(marks.replace(/[+-]/g, "~")),
      () => TIMED_OUT,
    );
    return check(
      fc.asyncProperty(suiteOf(fc.constantFrom("a", "b")), mishap, fc.boolean(), async (suite, spoil, onBoth) => {
        const runs = runsOf(suite);
        const { verdict } = await prove({
          ...runs,
          result: spoil(runs.result),
          base: onBoth ? spoil(runs.base) : runs.base,
        });
        expect(["failed", "untested"]).toContain(verdict);
      }),
    );
  });
});
