import * as z from "zod/mini";
import { runCommand } from "../process/command.ts";
import { defineTool, OUTPUT_EDGE_BYTES } from "./tool.ts";

const USUAL_SECONDS = 300;
const MAX_SECONDS = 1800;
/** Linux's limit on one argument. */
const MAX_COMMAND_BYTES = 128 * 1024 - 1;

export const shell = defineTool({
  description:
    "Runs a command in a fresh bash at the repository's root, with no terminal and no input. " +
    `Long output keeps its start and end. It is killed after timeout_seconds (default ${USUAL_SECONDS}). ` +
    "A process started with & keeps running.",
  input: z.object({ command: z.string(), timeout_seconds: z.nullish(z.number().check(z.positive())) }),

  async run({ command, timeout_seconds }, signal) {
    if (Buffer.byteLength(command) > MAX_COMMAND_BYTES) {
      throw new Error("The command is too long for bash. Put it in a file with the write tool, and run that.");
    }
    const seconds = Math.min(timeout_seconds ?? USUAL_SECONDS, MAX_SECONDS);
    const { output, exitCode, timedOut } = await runForOutput(["bash", "-c", command], seconds, signal);
    if (exitCode === 0) return output || "(no output)";
    const ending = timedOut
      ? `Killed after ${seconds} s. Raise timeout_seconds, or run it in the background.`
      : `Exit code ${exitCode}${exitCode === 137 ? ": killed, perhaps for want of memory" : ""}`;
    return { output: `${output}${/[^\n]$/.test(output) ? "\n" : ""}[${ending}]`, isError: true };
  },
});

export async function runForOutput(
  argv: string[],
  seconds: number,
  cancelled: AbortSignal,
): Promise<{ output: string; exitCode: number; timedOut: boolean }> {
  cancelled.throwIfAborted();
  const stopping = new AbortController();
  const stop = (): void => stopping.abort();
  const deadline = setTimeout(stop, seconds * 1000);
  cancelled.addEventListener("abort", stop);
  try {
    let output = "";
    const onOutput = (text: string): void => {
      output += text;
    };
    const exitCode = await runCommand(argv, { signal: stopping.signal, edgeBytes: OUTPUT_EDGE_BYTES, onOutput });
    return { output, exitCode, timedOut: stopping.signal.aborted };
  } finally {
    clearTimeout(deadline);
    cancelled.removeEventListener("abort", stop);
  }
}
