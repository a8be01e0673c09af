import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { kitFor, readReports } from "../../worker/verify/runners/kit.ts";
import { testRun } from "../../worker/verify/runs/test-run.ts";
import { temporaryFolder } from "../support/folders.ts";

export const has = (command: string) => spawnSync("bash", ["-c", command]).status === 0;

/** Runs a test command on this machine, with the same kit as in a sandbox. */
export async function runProject(files: Record<string, string>, command: string, reports: string[] = []) {
  const cwd = temporaryFolder("project");
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), content);
  }
  const kit = kitFor(temporaryFolder("kit"), reports);
  const inherited = Object.entries(process.env).filter(([name]) => !/^(npm_|VITEST|NODE_ENV$|DRYDOCK_)/i.test(name));
  const options = { cwd, env: { ...Object.fromEntries(inherited), CI: "true" }, extendEnv: false, all: true } as const;
  const bash = (script: string) => ["-e", "-o", "pipefail", "-c", script];

  const installer = execa("bash", bash(kit.install), { ...options, detached: true });
  await installer;
  const { exitCode = null, all: log } = await execa("bash", bash(`${kit.switchOn}\n${command}`), {
    ...options,
    reject: false,
  });
  const { stdout } = await execa("bash", ["-c", kit.printReports], options);
  // What it left in the background would end with a sandbox.
  spawnSync("bash", ["-c", `kill -- -${installer.pid}`]);

  const run = testRun({ exitCode, log }, readReports(stdout, log));
  const outcomes = Object.fromEntries(run.tests.map(({ name, outcome }) => [name, outcome]));
  const messages = run.tests.flatMap(({ message }) => message ?? []).join("\n");
  return { ...run, outcomes, messages, crashed: run.faults.map(({ unit }) => unit) };
}
