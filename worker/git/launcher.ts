// Starting a process blocks its parent, and the longer the larger that is: with many tasks, for most of its time.
// So a small process of its own starts git for the worker.
import { type ChildProcess, spawn } from "node:child_process";
import { orAbort } from "../../core/deadline.ts";

export interface Command {
  args: string[];
  input: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  timeout: number;
  maxBuffer: number;
}

export interface Ending {
  /** The exit code, null after a signal, or else Node's name for what went wrong. */
  code: number | string | null;
  stdout: Buffer;
  stderr: Buffer;
}

/** Without a command, it calls off the one with that id. */
type Order = { id: number; command?: Command };

/** The launcher's whole program. It is passed as text, so it can use nothing else of this file. */
function serve(): void {
  const { execFile } = process.getBuiltinModule("node:child_process");
  const running = new Map<number, ChildProcess>();
  process.on("disconnect", () => process.exit());
  process.on("message", ({ id, command }: Order) => {
    if (!command) return void running.get(id)?.kill();
    const answer = (
      error: { code?: unknown } | null,
      stdout: Buffer = Buffer.alloc(0),
      stderr: Buffer = Buffer.alloc(0),
    ): void => {
      running.delete(id);
      process.send?.({ id, code: error ? (error.code ?? null) : 0, stdout, stderr });
    };
    try {
      const child = execFile("git", command.args, { ...command, encoding: "buffer" }, answer);
      running.set(id, child);
      // Broken input shows in git's own exit code.
      child.stdin?.on("error", () => {}).end(command.input);
    } catch (error) {
      answer(error as NodeJS.ErrnoException);
    }
  });
}

const waiting = new Map<number, { resolve(ending: Ending): void; reject(error: Error): void }>();
let launcher: ChildProcess | undefined;
let lastId = 0;

export async function launchGit(command: Command, signal?: AbortSignal): Promise<Ending> {
  signal?.throwIfAborted();
  launcher ??= startLauncher();
  const id = ++lastId;
  const ended = new Promise<Ending>((resolve, reject) => waiting.set(id, { resolve, reject }));
  launcher.channel?.ref();
  launcher.send({ id, command } satisfies Order);
  try {
    return await (signal ? orAbort(ended, signal) : ended);
  } finally {
    if (signal?.aborted) launcher?.send({ id } satisfies Order);
    waiting.delete(id);
    if (!waiting.size) launcher?.channel?.unref();
  }
}

function startLauncher(): ChildProcess {
  // A session of its own has no terminal, so ssh cannot prompt and Ctrl-C cannot cut a write short.
  const child = spawn(process.execPath, ["--eval", `(${serve})()`], {
    env: {},
    detached: true,
    stdio: ["ignore", "ignore", "ignore", "ipc"],
    serialization: "advanced",
  });
  const giveUp = (): void => {
    if (launcher !== child) return;
    launcher = undefined;
    for (const { reject } of waiting.values()) reject(new Error("The process that starts git has died."));
  };
  child.on("message", ({ id, ...ending }: Ending & { id: number }) => waiting.get(id)?.resolve(ending));
  child.on("error", giveUp).on("disconnect", giveUp).unref();
  return child;
}
