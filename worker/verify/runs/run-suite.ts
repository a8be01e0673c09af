import { text } from "node:stream/consumers";
import { MINUTE_MS } from "../../../core/deadline.ts";
import { Failure } from "../../../core/failure.ts";
import { type Channel, DownloadTooLarge } from "../../sandbox/channel.ts";
import { runScript, type ScriptOptions } from "../../sandbox/scripts.ts";
import { kitFor, quote, readReports } from "../runners/kit.ts";
import type { Report } from "../runners/runner.ts";
import { type Plan, stepsOf } from "./plan.ts";
import { type TestRun, testRun, wasStopped } from "./test-run.ts";

const KIT_FOLDER = "/var/lib/drydock/tests";
const MAX_REPORT_BYTES = 128 << 20;

export const unheard = (): void => {};

/** Runs the test commands with the runners' reporters switched on, and reads what those wrote. */
export async function runSuite(channel: Channel, plan: Plan, options: ScriptOptions): Promise<TestRun> {
  if (!plan.commands.length) return testRun({ exitCode: 0, log: "" });
  const kit = kitFor(KIT_FOLDER, plan.reports);
  const installed = await runScript(channel, { commands: [kit.install] }, { ...options, onOutput: unheard });
  if (installed.exitCode !== 0)
    throw new Failure("sandbox_error", `The test reporters could not be set up: ${installed.log}`);

  const prelude = [kit.switchOn, ...(plan.files ? [asArguments(plan.files)] : [])].join("; ");
  const onOutput = (output: string): void => options.onOutput(output.replace(`$ ${prelude}\n`, ""));
  const deadline = Date.now() + options.minutes * MINUTE_MS;
  const stepCodes: number[] = [];
  let reports: Report[] = [];
  let log = "";
  for (const step of stepsOf(plan)) {
    const minutes = Math.max(0, deadline - Date.now()) / MINUTE_MS;
    const run = await runScript(channel, { commands: [prelude, ...step] }, { ...options, minutes, onOutput });
    log += run.log;
    if (run.exitCode === null) {
      const cutShort = `The tests were stopped after ${options.minutes} minutes (DRYDOCK_TEST_MINUTES).`;
      return testRun({ exitCode: null, log, cutShort });
    }
    const earlier = reports.length;
    reports = await takeReports(channel, kit.printReports, log);
    if (wasStopped(run)) return testRun({ ...run, log }, reports);
    stepCodes.push(run.exitCode);
    // One project's failing tests must not hide the next one's. Any other failure, such as a build's, ends the run.
    if (run.exitCode && reports.length === earlier) break;
  }
  return testRun({ exitCode: stepCodes.find(Boolean) ?? 0, log, stepCodes }, reports);
}

/** Only the files that this commit has. Where it has none of them, there is nothing to run. */
function asArguments(files: string[]): string {
  const words = files.map((file) => quote(file.startsWith("-") ? `./${file}` : file)).join(" ");
  return `for file in ${words}; do [[ ! -e $file ]] || set -- "$@" "$file"; done; (($#)) || exit 0`;
}

async function takeReports(channel: Channel, script: string, log: string): Promise<Report[]> {
  try {
    return readReports(await channel.download({ stdoutOf: ["bash", "-c", script] }, MAX_REPORT_BYTES, text), log);
  } catch (error) {
    const message =
      error instanceof DownloadTooLarge
        ? `The reports are larger than ${MAX_REPORT_BYTES >> 20} MB.`
        : "The reports could not be taken out of the container.";
    return [{ tests: [], faults: [{ unit: "", message }] }];
  }
}
