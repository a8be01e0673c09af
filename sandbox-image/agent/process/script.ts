import type { Script } from "../../../protocol/channel.ts";
import { LOG_EDGE_BYTES } from "../../../protocol/channel-rules.ts";
import { state } from "../state.ts";
import { type CommandOptions, runCommand } from "./command.ts";
import { commandEnv } from "./env.ts";
import { runProgram } from "./user.ts";

const EXPORTS_FILE = "/var/lib/drydock/exports";
const SHELL_OWNED = new Set(["_", "PWD", "OLDPWD", "SHLVL"]);

/** Runs commands from the repository's settings. */
export async function runScript(
  { commands, keepExports }: Script,
  options: Omit<CommandOptions, "edgeBytes">,
): Promise<{ exitCode: number }> {
  const saveExports = `/usr/bin/env -0 > ${EXPORTS_FILE}`;
  // `set -e` overlooks a failing `a && b`, so each command's status is checked after it.
  const body = commands.map((command) => `${command}\n(exit $?)\n`).join("");
  // The trap covers an early `exit 0`. The last line covers a script that sets a trap of its own.
  const script = keepExports ? `trap '${saveExports}' EXIT; ${body}${saveExports}` : body;

  const argv = ["bash", "-e", "-o", "pipefail", "-c", script];
  const exitCode = await runCommand(argv, { ...options, edgeBytes: LOG_EDGE_BYTES });
  if (keepExports && exitCode === 0) await adoptExports();
  return { exitCode };
}

async function adoptExports(): Promise<void> {
  const before = commandEnv();
  const exported = await runProgram(["sh", "-c", 'test ! -f "$0" || { cat "$0" && rm "$0"; }', EXPORTS_FILE]);
  for (const [, name = "", value = ""] of exported.toString().matchAll(/([^=\0]+)=([^\0]*)\0/g)) {
    if (before[name] !== value && !SHELL_OWNED.has(name)) state.env[name] = value;
  }
}
