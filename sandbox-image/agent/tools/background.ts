import * as z from "zod/mini";
import { BackgroundCommand } from "../process/background.ts";
import { defineTool, MAX_SECONDS, OUTPUT_EDGE_BYTES, withEnding } from "./tool.ts";

const MAX_RUNNING = 16;
const MAX_REMEMBERED = 100;
/** Long enough to see a command fail at its start, or end after it is killed. */
const SETTLE_MS = 500;

/** By id, oldest first. They belong to the sandbox, so they outlast the conversation that started them. */
const commands = new Map<number, BackgroundCommand>();

function running(): BackgroundCommand[] {
  return [...commands.values()].filter(({ exitCode }) => exitCode === undefined);
}

function listRunning(): string {
  const lines = running().map(({ id, command }) => `${id}: ${command.slice(0, 80)}`);
  return lines.length ? `These are running:\n${lines.join("\n")}` : "None is running. Start it again with shell.";
}

export async function startInBackground(command: string, signal: AbortSignal): Promise<string> {
  if (running().length >= MAX_RUNNING) {
    throw new Error(`Too many commands run in the background. Stop one with process. ${listRunning()}`);
  }
  const stale =
    commands.size >= MAX_REMEMBERED && [...commands.values()].find(({ exitCode }) => exitCode !== undefined);
  if (stale) commands.delete(stale.id);

  const started = new BackgroundCommand(command, OUTPUT_EDGE_BYTES);
  commands.set(started.id, started);
  await started.wait(SETTLE_MS, signal);
  return report(started);
}

export const processTool = defineTool({
  description: "Shows a background command's new output, after waiting up to wait_seconds for its end. stop kills it.",
  input: z.strictObject({ id: z.number(), wait_seconds: z.optional(z.number()), stop: z.optional(z.boolean()) }),
  effect: "any",

  async run({ id, wait_seconds = 0, stop }, signal) {
    const command = commands.get(id);
    if (!command) throw new Error(`There is no background command ${id}. ${listRunning()}`);
    if (stop) command.stop();
    await command.wait(stop ? 10 * SETTLE_MS : Math.min(Math.max(0, wait_seconds), MAX_SECONDS) * 1000, signal);
    return report(command, stop);
  },
});

function report(command: BackgroundCommand, stopped = false): string {
  const { id, exitCode } = command;
  const stillThere = stopped
    ? "Something that it detached still runs. Kill that with the shell."
    : `Running, with id ${id}`;
  const ending = stopped ? "Stopped" : `Exit code ${exitCode}`;
  return withEnding(command.read(), exitCode === undefined ? stillThere : ending);
}
