import { z } from "zod";
import { relativeTo } from "./node.ts";
import { faultsIn, type Outcome, type ReadReport, type Report, type Runner, testName } from "./runner.ts";

const JsonReport = z.object({
  testResults: z.array(
    z.object({
      name: z.string(),
      status: z.string(),
      message: z.string().nullish(),
      assertionResults: z.array(
        z.object({
          ancestorTitles: z.array(z.string()),
          title: z.string(),
          status: z.string(),
          failureMessages: z.array(z.string()).nullish(),
        }),
      ),
    }),
  ),
});

/** Vitest writes Jest's format. */
const readJsonReport: ReadReport = (text, { root }) => {
  const report: Report = { tests: [], faults: [] };
  const files = JsonReport.parse(JSON.parse(text)).testResults;
  for (const { name, status, message, assertionResults } of files) {
    const unit = relativeTo(root, name);
    for (const test of assertionResults) {
      const outcome: Outcome = test.status === "passed" || test.status === "failed" ? test.status : "skipped";
      const titles = [...test.ancestorTitles, test.title];
      report.tests.push({ name: testName(unit, ...titles), unit, outcome, message: test.failureMessages?.[0] });
    }
    if (status === "failed" && !assertionResults.some((test) => test.status === "failed"))
      report.faults.push({ unit, message: message || "It failed outside its tests." });
  }
  return report;
};

/** A command that sends its JSON elsewhere keeps it. A failure must not hide the tests after it, so none bails. */
function hook(format: string, scripts: RegExp, flags: string): string {
  return `
const args = process.argv.slice(2);
if (${scripts}.test(script) && !args.some((arg) => /^--(outputFile(\\.json)?(=|$)|json|reporter=json)/.test(arg))) {
  const report = claim("${format}");
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  const own = args.slice(0, end).filter((arg, at) => !/^(--bail|-b$)/.test(/^\\d+$/.test(arg) ? args[at - 1] : arg));
  process.argv.splice(2, end, ...own, "--bail=0", ...${flags});
}`;
}

export const jest: Runner = {
  format: "jest",
  read: readJsonReport,
  nodeHook: hook(
    "jest",
    /\/(jest(-cli)?\/bin\/jest|react-scripts\/scripts\/test)\.js$/,
    '["--json", "--outputFile=" + report]',
  ),
};

export const vitest: Runner = {
  format: "vitest",
  read(text, context) {
    const { tests, faults } = readJsonReport(text, context);
    return { tests, faults: [...faults, ...faultsIn(context.log, /^Vitest caught \d+ unhandled error.*/m)] };
  },
  nodeHook: hook(
    "vitest",
    /\/vitest\/vitest\.mjs$/,
    `[...(args.some((arg) => arg.startsWith("--reporter")) ? [] : ["--reporter=default"]),
      "--reporter=json", "--outputFile.json=" + report]`,
  ),
};
