import * as z from "zod/mini";
import { runCommand } from "../process/command.ts";
import { startInBackground } from "./background.ts";
import { Argument, defineTool, MAX_SECONDS, OUTPUT_EDGE_BYTES, withEnding } from "./tool.ts";

const USUAL_SECONDS = 300;
/** Linux's limit on one argument. */
const MAX_COMMAND_BYTES = 128 * 1024 - 1;

export const shell = defineTool({
  description:
    "Runs a command in a fresh bash at the repository's root, with no terminal and no input. " +
    `Long output keeps its start and end. It is killed after timeout_seconds (default ${USUAL_SECONDS}). ` +
    "With background it keeps running, and you get an id for process.",
  input: z.strictObject({
    command: Argument,
    timeout_seconds: z.optional(z.number().check(z.minimum(0))),
    background: z.optional(z.boolean()),
  }),
  effect: "any",

  async run({ command, timeout_seconds, background }, signal) {
    if (Buffer.byteLength(command) > MAX_COMMAND_BYTES) {
      throw new Error("The command is too long for bash. Split it into several.");
    }
    if (background) return startInBackground(command, signal);
    const seconds = Math.min(timeout_seconds || USUAL_SECONDS, MAX_SECONDS);
    const { output, exitCode, timedOut } = await runForOutput(["bash", "-c", command], seconds, signal);
    if (exitCode === 0) return output || "(no output)";
    const ending = timedOut
      ? `Killed after ${seconds} s. ${seconds < MAX_SECONDS ? "Raise timeout_seconds, or set" : "Set"} background.`
      : `Exit code ${exitCode}${exitCode === 137 ? ": killed, perhaps for want of memory" : ""}`;
    return { output: withEnding(output, ending), isError: true };
  },
});

export async function runForOutput(
  argv: string[],
  seconds: number,
  cancelled: AbortSignal,
  edgeBytes = OUTPUT_EDGE_BYTES,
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
    const exitCode = await runCommand(argv, { signal: stopping.signal, edgeBytes, onOutput });
    return { output, exitCode, timedOut: stopping.signal.aborted };
  } finally {
    clearTimeout(deadline);
    cancelled.removeEventListener("abort", stop);
  }
}
