import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { WORKSPACE } from "../../../protocol/tool-calls.ts";
import { HELPER_ENV } from "./env.ts";

export { WORKSPACE };

const USER_ID = 1000;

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
