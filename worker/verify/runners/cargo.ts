import { stripVTControlCharacters } from "node:util";
import { faultsIn, type Outcome, type Report, type Runner, STOPPED_EARLY, type TestCase, testName } from "./runner.ts";

/** Stable Rust reports only as text, and only stderr says which target that is from. */
const shim = `
if [[ $1 =~ ^t(est)?$ || ($1 == +* && $2 =~ ^t(est)?$) ]]; then
  export DRYDOCK_IN_RUNNER=1 CARGO_TERM_QUIET=false
  args=() extra=--no-fail-fast
  for arg; do
    case $arg in -q | --quiet | --no-fail-fast) ;; --) args+=($extra --); extra= ;; *) args+=("$arg") ;; esac
  done
  "$real" "\${args[@]}" $extra 2>&1 | tee "$report"
  exit
fi`;

const TARGET = /^ +(?:Running (?:unittests )?(\S+) \(\S*\/(\S+)-\w+\)|Doc-tests (\S+))$/gm;
/** What a test prints can come between its name and its outcome, so failures are read from their own list. */
const TEST = /^test (.+?)(?: - (?:should panic|compile(?: fail)?))? \.\.\. (ignored)?/gm;
const FAILURES = /^failures:\n((?: {4}.+\n)+)\ntest result/gm;
const CAPTURED = /^---- .* stdout ----$[\s\S]*?^test result/gm;
const DOC_LINE = / ?\(line (\d+)\)/;

export const cargo: Runner = {
  format: "cargo",
  shims: { cargo: shim },
  read(colored) {
    const text = stripVTControlCharacters(colored);
    const report: Report = { tests: [], faults: faultsIn(text, /^error: could not compile.*/m) };
    const targets = [...text.matchAll(TARGET)];
    for (const [at, { index, 1: path, 2: crate, 3: documented }] of targets.entries()) {
      const output = text.slice(index, targets[at + 1]?.index);
      const unit = documented ? `${documented} (doc)` : `${crate} (${path})`;
      const tests = testsIn(output, unit);
      const announced = total(output, /^running (\d+) tests?$/gm);
      const failed = tests.filter(({ outcome }) => outcome === "failed").length;
      const hasEnded = /^test result: /m.test(output);
      const addsUp = tests.length === announced && failed === total(output, /^test result: .* (\d+) failed/gm);
      // A target with a harness of its own announces nothing, and has only its exit code.
      if (announced ? !(hasEnded && addsUp) : output.includes("error: test failed"))
        report.faults.push({ unit, message: STOPPED_EARLY });
      if (hasEnded) report.tests = report.tests.concat(tests);
    }
    return report;
  },
};

function total(output: string, numbers: RegExp): number {
  return [...output.matchAll(numbers)].reduce((sum, [, number]) => sum + Number(number), 0);
}

function testsIn(output: string, unit: string): TestCase[] {
  const listed = [...output.matchAll(FAILURES)].flatMap(([, list = ""]) => list.split("\n"));
  const failed = new Set(listed.map((line) => line.trim()));
  const lineOf = (title: string): number => Number(DOC_LINE.exec(title)?.[1] ?? 0);
  return Array.from(output.replace(CAPTURED, "").matchAll(TEST), ([, title = "", ignored]) => ({ title, ignored }))
    .sort((a, b) => lineOf(a.title) - lineOf(b.title))
    .map(({ title, ignored }) => {
      const outcome: Outcome = failed.has(title) ? "failed" : ignored ? "skipped" : "passed";
      const message = outcome === "failed" ? output.split(`---- ${title} stdout ----\n`)[1]?.split("\n---- ")[0] : "";
      // An example's line moves whenever the code above it grows.
      return { name: testName(unit, title.replace(DOC_LINE, "")), unit, outcome, message };
    });
}
