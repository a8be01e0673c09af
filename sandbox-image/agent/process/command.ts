import { type ChildProcess, execFileSync } from "node:child_process";
import { once } from "node:events";
import { closeSync, constants as fs, openSync } from "node:fs";
import { Socket } from "node:net";
import { constants as os } from "node:os";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { commandEnv } from "./env.ts";
import { HeadAndTail } from "./head-and-tail.ts";
import { kill, spawnCommand } from "./user.ts";

/** How long to wait for more output once a command has ended but left processes behind. */
const LINGER_MS = 50;

export interface CommandOptions {
  signal: AbortSignal;
  edgeBytes: number;
  onOutput(text: string): void;
}

/**
 * Runs a command with no terminal and an empty stdin, and returns its exit code.
 * The signal kills it with its children. Otherwise what it put in the background keeps running.
 */
export async function runCommand(argv: string[], { signal, edgeBytes, onOutput }: CommandOptions): Promise<number> {
  signal.throwIfAborted();
  const output = new HeadAndTail(edgeBytes, (text) => text && onOutput(text));
  const collect = (chunk: Buffer): void => output.write(chunk);
  const { reader, ended, stop } = startCommand(argv);
  reader.on("data", collect);
  signal.addEventListener("abort", stop);
  try {
    return await ended;
  } finally {
    signal.removeEventListener("abort", stop);
    // The pipe is still read, so that a server in the background can go on writing.
    reader.off("data", collect).resume();
    output.end();
  }
}

export interface StartedCommand {
  pid: number;
  /** Stdout and stderr. It closes once the command and all that it started have ended. */
  reader: Socket;
  /** The exit code, once what the command printed has been read. */
  ended: Promise<number>;
  /** Kills it with its children. */
  stop(): void;
}

export function startCommand(argv: string[]): StartedCommand {
  const { child, reader } = spawnOnPipe(argv);
  const drained = new Promise((resolve) => reader.on("close", resolve));
  const end = async (): Promise<number> => {
    const [exitCode, killedBy] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
    await Promise.race([drained, sleep(LINGER_MS).then(() => nextTurn())]);
    return exitCode ?? 128 + os.signals[killedBy];
  };
  return { pid: child.pid ?? 0, reader, ended: end(), stop: () => void (child.pid && kill(-child.pid)) };
}

const idleFifos: string[] = [];
let fifoCount = 0;

/** Gives stdout and stderr one real pipe. Node's own are sockets, on which `> /dev/stderr` fails. */
function spawnOnPipe(argv: string[]): { child: ChildProcess; reader: Socket } {
  const path = idleFifos.pop() ?? makeFifo();
  const reader = new Socket({ fd: openSync(path, fs.O_RDONLY | fs.O_NONBLOCK), writable: false });
  reader.on("end", () => idleFifos.push(path));
  const writer = openSync(path, fs.O_WRONLY);
  try {
    return { child: spawnCommand(argv, commandEnv(), ["ignore", writer, writer]), reader };
  } finally {
    closeSync(writer);
  }
}

function makeFifo(): string {
  const path = `/dev/drydock-output-${fifoCount++}`;
  execFileSync("mkfifo", ["--mode=622", path]);
  return path;
}
