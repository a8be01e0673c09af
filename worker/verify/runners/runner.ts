export type Outcome = "passed" | "failed" | "skipped";

export interface TestCase {
  name: string;
  /** What is loaded or compiled as one: a file, package or class. */
  unit: string;
  outcome: Outcome;
  message?: string;
}

/** A failure outside any test, after which some tests may not have run. */
export interface Fault {
  /** Empty if it is the whole run's. */
  unit: string;
  message: string;
}

export interface Report {
  tests: TestCase[];
  faults: Fault[];
}

export interface ReportContext {
  /** The folder in which the test command began. */
  root: string;
  log: string;
}

export type ReadReport = (text: string, context: ReportContext) => Report;

/**
 * How one test runner is made to report, from outside the test command, and how its report is read.
 * Each use of the runner leaves one file, `$kit/reports/<time>.<format>`.
 */
export interface Runner {
  format: string;
  read: ReadReport;
  /** Shell code that runs once, before the tests. */
  install?: string;
  /** Shell code that runs in the test command's own shell. */
  switchOn?: string;
  /** Shell code that stands in for a program on PATH. `$real` is the program, and `$report` the file to write. */
  shims?: Record<string, string>;
  /** Code that runs at the start of every Node process. node.ts says what it can use. */
  nodeHook?: string;
  /** Files for `$kit`, by name. */
  files?: Record<string, string>;
}

export function testName(...path: string[]): string {
  return path.filter(Boolean).join(" › ");
}

export const STOPPED_EARLY = "The runner stopped before it had run every test.";

/** A fault of the whole run, if the output shows one. */
export function faultsIn(output: string, sign: RegExp): Fault[] {
  const [line] = sign.exec(output) ?? [];
  return line ? [{ unit: "", message: line.trim() }] : [];
}
