import { Parser, type Result } from "tap-parser";
import { type ReadReport, type Report, STOPPED_EARLY, testName } from "./runner.ts";

export const readTap: ReadReport = (text) => {
  if (!/^(1\.\.\d|(not )?ok\b)/m.test(text)) throw new Error("It is neither JUnit XML nor TAP.");
  const report: Report = { tests: [], faults: [] };

  function listen(parser: Parser, path: string[]): void {
    parser.on("child", (child: Parser) => listen(child, [...path, child.name]));
    parser.on("assert", ({ ok, skip, todo, name, id, diag }: Result) => {
      const outcome = skip || todo ? "skipped" : ok ? "passed" : "failed";
      const message = diag ? JSON.stringify(diag) : undefined;
      report.tests.push({ name: testName(...path, name || `test ${id}`), unit: "", outcome, message });
    });
    parser.on("complete", ({ bailout, plan, count }) => {
      const planned = plan.start === null || plan.end === null ? undefined : plan.end - plan.start + 1;
      if (bailout || planned !== count) report.faults.push({ unit: "", message: STOPPED_EARLY });
    });
  }

  const parser = new Parser();
  listen(parser, []);
  parser.end(text);
  return report;
};
