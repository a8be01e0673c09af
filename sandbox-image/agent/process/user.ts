import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { state } from "../state.ts";

export const WORKSPACE = "/workspace";
const USER_ID = 1000;

/** Nothing may wait for a person: no pager, editor or prompt. */
const UNATTENDED = {
  CI: "true",
  TERM: "dumb",
  PAGER: "cat",
  GIT_PAGER: "cat",
  EDITOR: "false",
  GIT_EDITOR: "true",
  GIT_TERMINAL_PROMPT: "0",
  DEBIAN_FRONTEND: "noninteractive",
  npm_config_update_notifier: "false",
  npm_config_audit: "false",
  npm_config_fund: "false",
};

export const BASE_ENV = { ...process.env, ...UNATTENDED, HOME: "/home/agent", USER: "agent", LANG: "C.UTF-8" };

/** Variables that hold for this container alone, and stay out of its snapshot. */
export const sessionEnv: Record<string, string> = {};

export function commandEnv(): NodeJS.ProcessEnv {
  return { ...BASE_ENV, ...state.env, ...sessionEnv };
}

/** Every process starts here, so that none has the agent process's user or capabilities. */
export function spawnAsUser([file = "", ...args]: string[], env: NodeJS.ProcessEnv, stdio: StdioOptions): ChildProcess {
  return spawn(file, args, { uid: USER_ID, gid: USER_ID, cwd: WORKSPACE, detached: true, env, stdio });
}

export function killUserProcesses(): void {
  kill(-1);
}

export function kill(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It has already ended.
  }
}

export interface ProgramOptions {
  input?: Buffer | string | Readable;
  env?: NodeJS.ProcessEnv;
}

/** Runs one of the agent's own helpers as the user, and yields its output. Throws with its stderr if it fails. */
export async function* streamProgram(argv: string[], { input = "", env }: ProgramOptions = {}): AsyncGenerator<Buffer> {
  const child = spawnAsUser(argv, { ...BASE_ENV, ...env }, "pipe");
  await once(child, "spawn");
  const { stdin, stdout, stderr } = child as ChildProcess & Record<"stdin" | "stdout" | "stderr", object>;
  const ended = Promise.all([once(child, "close"), text(stderr)]);
  stdin.on("error", () => {});
  if (input instanceof Readable) input.pipe(stdin);
  else stdin.end(input);

  yield* stdout;
  const [[exitCode, signal], complaint] = await ended;
  if (exitCode !== 0) throw new Error(complaint.trim() || `${argv[0]} ended with ${signal ?? exitCode}.`);
}

export async function runProgram(argv: string[], options?: ProgramOptions): Promise<Buffer> {
  return Buffer.concat(await Readable.from(streamProgram(argv, options)).toArray());
}

export async function writeAsUser(path: string, content: Buffer | string): Promise<void> {
  await runProgram(["sh", "-c", 'mkdir -p -- "$(dirname -- "$0")" && cat > "$0"', path], { input: content });
}
