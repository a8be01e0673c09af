import { type JunitCase, junitCases } from "./junit.ts";
import { faultsIn, type Runner, type TestCase } from "./runner.ts";

/**
 * pytest takes one path for its report, so that is a pipe, which gives each run a file of its own. pytest
 * expands the variable in the path only inside a test, which sends a run that a test starts elsewhere.
 */
const install = `
mkfifo "$kit/pytest\\$PYTEST_CURRENT_TEST"
(while cat "$kit/pytest\\$PYTEST_CURRENT_TEST" > "$kit/reports/$(date +%s%N).pytest"; do :; done &> /dev/null &)`;

const switchOn = `
export PYTEST_ADDOPTS="$PYTEST_ADDOPTS --junitxml=$kit/pytest\\$PYTEST_CURRENT_TEST -o junit_family=xunit1"
PYTEST_ADDOPTS+=" --continue-on-collection-errors --maxfail=0"`;

export const pytest: Runner = {
  format: "pytest",
  install,
  switchOn,
  read(xml, { log }) {
    const tests = new Map<string, TestCase>();
    const faults = faultsIn(log, /^(!+ (stopping after|Interrupted|\S*Exit:|KeyboardInterrupt)|INTERNALERROR>).*/m);
    for (const test of junitCases(xml)) {
      const { classname, file, outcome, message } = test;
      if (!classname) {
        if (outcome === "failed") faults.push({ unit: file || test.name, message });
        continue;
      }
      // A test that fails, and then fails in teardown, is there twice.
      const { name, unit } = nodeId(test);
      if (tests.get(name)?.outcome !== "failed") tests.set(name, { name, unit, outcome, message });
    }
    return { tests: [...tests.values()], faults };
  },
};

/** The name that pytest itself shows. `file` is where the test is defined, which for an inherited one is elsewhere. */
function nodeId({ classname, name, file }: JunitCase): Pick<TestCase, "name" | "unit"> {
  const module = file.replace(/\.py$/, "").replaceAll("/", ".");
  const isOwnFile = `${classname}.`.startsWith(`${module}.`);
  const [, dotted = "", rest = ""] = /^(.*?)((?:\.[A-Z]\w*)*)$/.exec(classname) ?? [];
  const unit = isOwnFile ? file : `${dotted.replaceAll(".", "/")}.py`;
  const classes = isOwnFile ? classname.slice(module.length) : rest;
  return { unit, name: `${unit}${classes.replaceAll(".", "::")}::${name}` };
}
