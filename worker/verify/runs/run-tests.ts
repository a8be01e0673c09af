import { text } from "node:stream/consumers";
import { Failure } from "../../../core/failure.ts";
import type { Prepared } from "../../prepare/prepare.ts";
import { type Channel, DownloadTooLarge } from "../../sandbox/channel.ts";
import { wantsNetwork } from "../../sandbox/offline.ts";
import { openSandbox } from "../../sandbox/open.ts";
import { runScript, ScriptFailure, type ScriptOptions, type ScriptRun } from "../../sandbox/scripts.ts";
import { type Dependency, notFoundIn } from "../changes/dependencies.ts";
import { some } from "../judge/words.ts";
import { kitFor, quote, readReports } from "../runners/kit.ts";
import type { Report } from "../runners/runner.ts";
import type { Plan } from "./plan.ts";
import { type TestRun, testRun } from "./test-run.ts";

const KIT_FOLDER = "/var/lib/drydock/tests";
const MAX_REPORT_BYTES = 128 << 20;

const unheard = (): void => {};

export interface RunOptions {
  signal: AbortSignal;
  onOutput?(text: string): void;
  /** Dependencies to look for. */
  wanted?: Dependency[];
}

/** Runs the tests, then the checks, on one commit in a fresh offline container. */
export async function runTests(prepared: Prepared, commit: string, plan: Plan, options: RunOptions): Promise<TestRun> {
  const { signal, onOutput = unheard, wanted = [] } = options;
  const scripts = { minutes: prepared.worker.core.config.testMinutes, signal, onOutput };
  signal.throwIfAborted();
  try {
    const { channel, remove } = await openSandbox(prepared, commit, "test", { signal, onOutput });
    try {
      const absent = await probe(channel, wanted, scripts);
      const run = await runSuite(channel, plan, scripts);
      for (const [name, commands] of run.cutShort ? [] : Object.entries(plan.checks))
        run.checks[name] = await runScript(channel, { commands }, scripts);
      return { ...run, untestable: lack(run, [...absent, ...(run.exitCode ? notFoundIn(run.log, wanted) : [])]) };
    } finally {
      await remove();
    }
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof ScriptFailure) {
      const named = wanted.map(({ name }) => name).filter((name) => error.run.log.includes(name));
      const run = testRun({ ...error.run, cutShort: `The ${error.setting} command failed, so the tests did not run.` });
      return { ...run, untestable: named.length ? lack(run, named) : error.environmentFault };
    }
    if (!(error instanceof Failure && error.code === "sandbox_lost")) throw error;
    return testRun({ exitCode: null, log: "", cutShort: "The tests' container stopped, perhaps for want of memory." });
  }
}

/** What the environment lacks, if the run shows that. A test that fails for want of the network has still run. */
function lack({ exitCode, tests, log }: TestRun, uninstalled: string[]): string | undefined {
  if (uninstalled.length)
    return `The change adds dependencies that are not installed, and tests run offline: ${some(uninstalled)}.`;
  const line = exitCode && !tests.length ? wantsNetwork(log) : undefined;
  return line && `The test command needs the network, which only setup has: ${line}`;
}

async function runSuite(channel: Channel, plan: Plan, options: ScriptOptions): Promise<TestRun> {
  if (!plan.commands.length) return testRun({ exitCode: 0, log: "" });
  const kit = kitFor(KIT_FOLDER, plan.reports);
  const installed = await runScript(channel, { commands: [kit.install] }, { ...options, onOutput: unheard });
  if (installed.exitCode !== 0)
    throw new Failure("sandbox_error", `The test reporters could not be set up: ${installed.log}`);

  const prelude = [kit.switchOn, ...(plan.files ? [asArguments(plan.files)] : [])].join("; ");
  const onOutput = (output: string): void => options.onOutput(output.replace(`$ ${prelude}\n`, ""));
  const run = await runScript(channel, { commands: [prelude, ...plan.commands] }, { ...options, onOutput });
  if (run.exitCode === null)
    return testRun({
      ...run,
      cutShort: `The tests were stopped after ${options.minutes} minutes (DRYDOCK_TEST_MINUTES).`,
    });
  return testRun(run, await takeReports(channel, kit.printReports, run));
}

/** Only the files that this commit has. Where it has none of them, there is nothing to run. */
function asArguments(files: string[]): string {
  const words = files.map((file) => quote(file.startsWith("-") ? `./${file}` : file)).join(" ");
  return `for file in ${words}; do [[ ! -e $file ]] || set -- "$@" "$file"; done; (($#)) || exit 0`;
}

async function takeReports(channel: Channel, script: string, { log }: ScriptRun): Promise<Report[]> {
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

async function probe(channel: Channel, wanted: Dependency[], options: ScriptOptions): Promise<string[]> {
  const commands = wanted.flatMap(({ name, probe }) => (probe ? `(${probe}) &> /dev/null || echo ${quote(name)}` : []));
  if (!commands.length) return [];
  const absent = new Set((await runScript(channel, { commands }, { ...options, onOutput: unheard })).log.split("\n"));
  return wanted.map(({ name }) => name).filter((name) => absent.has(name));
}
