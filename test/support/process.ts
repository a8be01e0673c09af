import { spawn } from "node:child_process";
import { once } from "node:events";
import { waitFor } from "./wait.ts";

export type Environment = Record<string, string | undefined>;

/** A server in a child process, which can be ended and started again. Its output is kept across starts. */
export function serverProcess(command: string, args: string[], isReady: () => Promise<boolean>) {
  let child: ReturnType<typeof spawn> | undefined;
  let output = "";

  const isRunning = () => child?.exitCode === null && child.signalCode === null;
  const report = () => `The output of ${[command, ...args].join(" ")}:\n${output}`;

  function assertRunning(): void {
    if (!isRunning()) throw new Error(`The server has exited (${child?.signalCode ?? child?.exitCode}). ${report()}`);
  }

  async function start(env: Environment, timeoutMs?: number): Promise<void> {
    child = spawn(command, args, { env, stdio: ["ignore", "pipe", "pipe"] });
    for (const stream of [child.stdout, child.stderr]) {
      stream?.setEncoding("utf8").on("data", (text) => {
        output += text;
      });
    }
    await once(child, "spawn");
    const probe = async () => {
      const ready = await isReady();
      assertRunning();
      return ready;
    };
    await waitFor(probe, () => `the server to start. ${report()}`, timeoutMs);
  }

  /** Returns the exit code, which is null after a signal that the server did not handle. */
  async function end(signal: NodeJS.Signals, timeoutMs = 30_000): Promise<number | null> {
    child?.kill(signal);
    try {
      await waitFor(
        () => !isRunning(),
        () => `the server to exit on ${signal}. ${report()}`,
        timeoutMs,
      );
    } finally {
      child?.kill("SIGKILL");
    }
    return child?.exitCode ?? null;
  }

  return { start, end, report, output: () => output, pid: () => child?.pid };
}
