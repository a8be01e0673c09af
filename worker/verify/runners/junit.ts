import sax from "sax";
import { type Outcome, type ReadReport, type Report, testName } from "./runner.ts";

export interface JunitCase {
  /** The `testsuite` elements around it, outermost first. */
  suites: string[];
  classname: string;
  name: string;
  file: string;
  outcome: Outcome;
  message: string;
}

const MAX_TEXT_LENGTH = 2000;

/** Throws unless the text is one whole JUnit document. */
export function junitCases(xml: string): JunitCase[] {
  const cases: JunitCase[] = [];
  const suites: string[] = [];
  let open: JunitCase | undefined;
  let inFailure = false;
  let isJunit = false;

  const parser = sax.parser(true);
  parser.onerror = (error) => {
    throw error;
  };
  parser.onopentag = ({ name: tag, attributes }) => {
    const { name = "", classname = "", file = "", message = "", status } = attributes as Record<string, string>;
    isJunit ||= tag.startsWith("testsuite");
    if (tag === "testsuite") suites.push(name);
    else if (tag === "testcase") {
      const outcome = status === "notrun" || status === "disabled" ? "skipped" : "passed";
      open = { suites: [...suites], classname, name, file, outcome, message: "" };
      cases.push(open);
    } else if (open && (tag === "failure" || tag === "error")) {
      Object.assign(open, { outcome: "failed", message: `${open.message}${message}\n` });
      inFailure = true;
    } else if (open?.outcome === "passed" && tag === "skipped") open.outcome = "skipped";
  };
  parser.ontext = parser.oncdata = (text) => {
    if (open && inFailure && open.message.length < MAX_TEXT_LENGTH) open.message += text;
  };
  parser.onclosetag = (tag) => {
    inFailure = false;
    if (tag === "testsuite") suites.pop();
    if (tag === "testcase") open = undefined;
  };
  parser.write(xml).close();
  if (!isJunit) throw new Error("It has no testsuite element.");
  return cases;
}

/** How Surefire and Gradle name the failure of a class as a whole. */
const CLASS_FAILURE = /^(|initializationError|executionError|classMethod)$/;

export const readJunit: ReadReport = (xml) => {
  const report: Report = { tests: [], faults: [] };
  for (const { suites, classname, name, outcome, message } of junitCases(xml)) {
    const unit = classname || (suites.at(-1) ?? "");
    // Suites that are nested are part of the name. A lone one is the class again, or the run's title.
    const path = suites.length > 1 ? [...new Set([...suites, unit])] : [unit];
    if (outcome === "failed" && CLASS_FAILURE.test(name)) report.faults.push({ unit, message });
    else report.tests.push({ name: testName(...path, name), unit, outcome, message });
  }
  return report;
};
