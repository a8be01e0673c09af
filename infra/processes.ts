import { accessSync, constants } from "node:fs";
import { readFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";

export const isRoot = process.getuid?.() === 0;
export const isLinux = process.platform === "linux";

/** Debian leaves the sbin folders, where dockerd lives, out of an ordinary user's PATH. */
export const SEARCH_PATH = [process.env.PATH, "/usr/local/sbin", "/usr/sbin", "/sbin"].filter(Boolean).join(delimiter);

const EXEC_TIMEOUT_MS = 30_000;
const PF_EXITING = 0x4;
const PF_KTHREAD = 0x200000;

export type Command = [program: string, ...args: string[]];

export function findProgram(name: string, folders = SEARCH_PATH.split(delimiter)): string | undefined {
  return folders.map((folder) => join(folder, name)).find(isExecutable);
}

/** Without a terminal nobody can type a password, so sudo must fail instead of waiting for one. */
export function asRoot(...command: Command): Command {
  if (isRoot) return command;
  return process.stdin.isTTY ? ["sudo", ...command] : ["sudo", "--non-interactive", ...command];
}

/** The command line of a process: empty for one that has ended, undefined when there is no such process. */
export async function commandOf(pid: number): Promise<string | undefined> {
  if (!isLinux) {
    const { stdout, failed } = await execa("ps", ["-ww", "-o", "command=", "-p", String(pid)], { reject: false });
    return failed ? undefined : stdout;
  }
  // It is also empty while a process changes its program, and that takes a while when the program is read from disk.
  let command: string | undefined;
  await waitUntil(async () => {
    command = await readIfPresent(`/proc/${pid}/cmdline`);
    return command !== "" || !(await runsProgram(pid));
  }, EXEC_TIMEOUT_MS);
  return command?.replaceAll("\0", " ");
}

/** By the flags in the ninth field of proc_pid_stat(5). The second is a name, which may hold spaces. */
async function runsProgram(pid: number): Promise<boolean> {
  const flags = (await readIfPresent(`/proc/${pid}/stat`))?.split(") ").at(-1)?.split(" ")[6];
  return flags !== undefined && !(Number(flags) & (PF_EXITING | PF_KTHREAD));
}

/** The process in a pid file. Ids are reused, so it counts only if its command line holds the marker. */
export async function findProcess(pidFile: string, marker: string): Promise<number | undefined> {
  const pid = Number.parseInt((await readIfPresent(pidFile)) ?? "", 10);
  return pid > 0 && (await commandOf(pid))?.includes(marker) ? pid : undefined;
}

export function waitForExit(pid: number, timeoutMs: number): Promise<boolean> {
  return waitUntil(async () => !(await commandOf(pid)), timeoutMs);
}

/** Resolves to whether the condition came true in time. */
export async function waitUntil(condition: () => Promise<boolean>, timeoutMs: number): Promise<boolean> {
  const deadline = performance.now() + timeoutMs;
  while (!(await condition())) {
    if (performance.now() > deadline) return false;
    await sleep(25);
  }
  return true;
}

export async function readIfPresent(file: string): Promise<string | undefined> {
  try {
    return await readFile(file, "utf8");
  } catch (error) {
    if (["ENOENT", "ESRCH"].includes(codeOf(error))) return undefined;
    throw error;
  }
}

/** A system error's code, such as ENOENT. */
export function codeOf(error: unknown): string {
  return error instanceof Error && "code" in error ? String(error.code) : "";
}

export function lastLines(output: string, count = 8): string {
  return output.trimEnd().split("\n").slice(-count).join("\n").replace(/^/gm, "    ");
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
