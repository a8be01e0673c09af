import { Failure } from "../../../core/failure.ts";
import type { Prepared } from "../../prepare/prepare.ts";
import type { Channel } from "../../sandbox/channel.ts";
import { wantsNetwork } from "../../sandbox/offline.ts";
import { openSandbox } from "../../sandbox/open.ts";
import { Overrun } from "../../sandbox/overrun.ts";
import { runScript, ScriptFailure, type ScriptOptions } from "../../sandbox/scripts.ts";
import { type Dependency, notFoundIn } from "../changes/dependencies.ts";
import { some } from "../judge/words.ts";
import { quote } from "../runners/kit.ts";
import type { Plan } from "./plan.ts";
import { runSuite, unheard } from "./run-suite.ts";
import { type TestRun, testRun } from "./test-run.ts";

export interface RunOptions {
  signal: AbortSignal;
  onOutput?(text: string): void;
  /** New ones, which may not be installed. */
  dependencies?: Dependency[];
}

/** Runs the tests, then the checks, on one commit in a fresh offline container. */
export async function runTests(prepared: Prepared, commit: string, plan: Plan, options: RunOptions): Promise<TestRun> {
  const { signal, onOutput = unheard, dependencies = [] } = options;
  const scripts = { minutes: prepared.worker.core.config.testMinutes, signal, onOutput };
  signal.throwIfAborted();
  try {
    const { channel, remove } = await openSandbox(prepared, commit, "test", { signal, onOutput });
    try {
      const absent = await probe(channel, dependencies, scripts);
      const run = await runSuite(channel, plan, scripts);
      for (const [name, commands] of run.cutShort ? [] : Object.entries(plan.checks))
        run.checks[name] = await runScript(channel, { commands }, scripts);
      return { ...run, untestable: lack(run, [...absent, ...(run.exitCode ? notFoundIn(run.log, dependencies) : [])]) };
    } finally {
      await remove();
    }
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof ScriptFailure) {
      const named = dependencies.map(({ name }) => name).filter((name) => error.run.log.includes(name));
      const run = testRun({ ...error.run, cutShort: `The ${error.setting} command failed, so the tests did not run.` });
      return { ...run, untestable: named.length ? lack(run, named) : error.environmentFault };
    }
    if (error instanceof Overrun) return testRun({ exitCode: null, log: "", cutShort: error.message });
    if (!(error instanceof Failure && error.code === "sandbox_lost")) throw error;
    await prepared.job.ruleOutOutage();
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

async function probe(channel: Channel, dependencies: Dependency[], options: ScriptOptions): Promise<string[]> {
  const commands = dependencies.flatMap(({ name, probe }) =>
    probe ? `(${probe}) &> /dev/null || echo ${quote(name)}` : [],
  );
  if (!commands.length) return [];
  const absent = new Set((await runScript(channel, { commands }, { ...options, onOutput: unheard })).log.split("\n"));
  return dependencies.map(({ name }) => name).filter((name) => absent.has(name));
}
