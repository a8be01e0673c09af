import { stripVTControlCharacters } from "node:util";
import { headline, shorten, storable } from "../../../core/text.ts";
import type { ScriptRun } from "../../sandbox/scripts.ts";
import type { Fault, Report, TestCase } from "../runners/runner.ts";

const MAX_NAME_LENGTH = 300;
const MAX_MESSAGE_LENGTH = 1000;
/** `timeout`'s own code, and those of SIGABRT, SIGKILL, SIGSEGV and SIGTERM. */
const KILLED_CODES = [124, 134, 137, 139, 143];

/** What the test command and the checks did on one commit. It is stored as JSON. */
export interface TestRun extends ScriptRun, Report {
  /** Why the command did not come to an end of its own, as a sentence. */
  cutShort?: string;
  /** Whether any runner reported, even if it had no tests. */
  perTest: boolean;
  /** The exit code of each step of the test command that ran. */
  stepCodes: number[];
  checks: Record<string, ScriptRun>;
  /** Why the run says nothing about the commit, as a sentence: the environment lacks something. */
  untestable?: string;
}

export function testRun(facts: Partial<TestRun> & ScriptRun, reports: Report[] = []): TestRun {
  const faults = new Map(reports.flatMap((report) => report.faults).map((fault) => [fault.unit, tidy(fault)]));
  return {
    cutShort: wasStopped(facts) ? `The tests were killed, with exit code ${facts.exitCode}.` : undefined,
    perTest: reports.length > 0,
    tests: withDistinctNames(reports.flatMap((report) => report.tests)),
    faults: [...faults.values()],
    stepCodes: [],
    checks: {},
    ...facts,
  };
}

function tidy({ unit, message }: Fault): Fault {
  return { unit, message: excerpt(message) };
}

function excerpt(message: string): string {
  return storable(shorten(stripVTControlCharacters(message).trim(), MAX_MESSAGE_LENGTH));
}

/** Tests with one name are numbered in the order of the report: "a", "a (2)". */
function withDistinctNames(tests: TestCase[]): TestCase[] {
  const uses = new Map<string, number>();
  return tests.map(({ name: given, unit, outcome, message }) => {
    const plain = headline(given.replace(/[\n\r\u2028\u2029]/g, " "), MAX_NAME_LENGTH);
    let name = plain;
    while (uses.has(name)) {
      const number = (uses.get(plain) ?? 1) + 1;
      uses.set(plain, number);
      name = `${plain} (${number})`;
    }
    uses.set(name, 1);
    const test = { name, unit, outcome };
    return outcome === "failed" && message ? { ...test, message: excerpt(message) } : test;
  });
}

export function wasStopped({ exitCode }: ScriptRun): boolean {
  return exitCode === null || KILLED_CODES.includes(exitCode);
}

/** Whether there are per-test results, and nothing kept a test from them. */
export function isWhole({ perTest, cutShort, faults }: TestRun): boolean {
  return perTest && !cutShort && !faults.length;
}

export function didRun(test: TestCase | undefined): boolean {
  return test !== undefined && test.outcome !== "skipped";
}

export function byName({ tests }: Report): Map<string, TestCase> {
  return new Map(tests.map((test) => [test.name, test]));
}
