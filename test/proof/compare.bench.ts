import { bench } from "vitest";
import { proofMarkdown } from "../../core/github/proof-markdown.ts";
import { survey } from "../../worker/verify/changes/survey.ts";
import { investigate } from "../../worker/verify/judge/evidence.ts";
import { judge } from "../../worker/verify/judge/judge.ts";
import { readReports } from "../../worker/verify/runners/kit.ts";
import { testRun } from "../../worker/verify/runs/test-run.ts";

const TESTS = 50_000;

function report(failing: number) {
  const cases = Array.from(
    { length: TESTS },
    (_, n) =>
      `<testcase classname="shop.orders.Suite${n >> 6}" name="handles case ${n}" time="0.01">${n < failing ? '<failure message="no"/>' : ""}</testcase>`,
  );
  return `/workspace\0named\0junit.xml\0<testsuite>${cases.join("\n")}</testsuite>\0`;
}

const read = (printed: string, exitCode: number) => testRun({ exitCode, log: "" }, readReports(printed, ""));
const storedBase = JSON.stringify(read(report(2000), 1));
const printed = report(0);

bench("read 50,000 results, compare them with a stored base, and write the pull request's text", async () => {
  const first = { base: JSON.parse(storedBase), result: read(printed, 0), survey: survey([], "") };
  const evidence = await investigate(first, () => Promise.reject(new Error("No further run is needed.")));
  proofMarkdown(judge(evidence, { commit: "c", command: "test", partial: false }).proof, "c", "");
});
