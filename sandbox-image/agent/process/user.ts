import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { WORKSPACE } from "../../../protocol/tool-calls.ts";
import { HELPER_ENV } from "./env.ts";

export { WORKSPACE };

const USER_ID = 1000;
const OOM_SCORE = "/proc/self/oom_score_adj";
const REAPING_MS = 5;

/** Every process starts here, so that none has the agent process's user or capabilities. */
function spawnAsUser([file = "", ...args]: string[], env: NodeJS.ProcessEnv, stdio: StdioOptions): ChildProcess {
  return spawn(file, args, { uid: USER_ID, gid: USER_ID, cwd: WORKSPACE, detached: true, env, stdio });
}

let ownScore: string | undefined;

/** When memory runs out, the kernel takes a command before the agent or its git. A child inherits that rank. */
export function spawnCommand(argv: string[], env: NodeJS.ProcessEnv, stdio: StdioOptions): ChildProcess {
  ownScore ??= readFileSync(OOM_SCORE, "utf8");
  writeFileSync(OOM_SCORE, "1000");
  try {
    return spawnAsUser(argv, env, stdio);
  } finally {
    writeFileSync(OOM_SCORE, ownScore);
  }
}

let killing: Promise<void> | undefined;

/** Waits until all are gone, for until then they count against the limits. Callers share one wait, and so one end. */
export function killUserProcesses(): Promise<void> {
  killing ??= (async () => {
    while (kill(-1)) await sleep(REAPING_MS);
  })().finally(() => {
    killing = undefined;
  });
  return killing;
}

/** Returns whether there was any such process. */
export function kill(pid: number, signal: NodeJS.Signals = "SIGKILL"): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

export interface ProgramOptions {
  input?: Buffer | string | Readable;
  env?: NodeJS.ProcessEnv;
}

/** Runs one of the agent's own helpers as the user, and yields its output. Throws with its stderr if it fails. */
export async function* streamProgram(argv: string[], { input = "", env }: ProgramOptions = {}): AsyncGenerator<Buffer> {
  const child = spawnAsUser(argv, { ...HELPER_ENV, ...env }, "pipe");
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
