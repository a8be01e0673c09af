import type { TaskEvent } from "../../protocol/events.ts";
import type { Status, TaskWithPrompt } from "../../protocol/task.ts";
import { EXIT, exitCodeOf } from "./exit-codes.ts";
import { follow } from "./follow.ts";
import { oneLine, print, printJson, showLive, styled, tell } from "./output.ts";
import { Server } from "./server.ts";
import { pageOf, printOutcome, printTitle } from "./show.ts";
import { callWords } from "./transcript.ts";
import { shortId, statusWord, timeBetween } from "./words.ts";

export interface WaitOptions {
  wait?: boolean;
  json?: boolean;
}

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 100;

export async function wait(id: string, { json }: WaitOptions): Promise<void> {
  const server = new Server();
  const task = await server.task(id);
  leaveOnInterrupt(goesOn(task));
  await awaitOutcome(server, task, json);
}

/** How every command ends that has set a task going. Without `--wait`, a pipe gets the id and nothing else. */
export async function report(server: Server, task: TaskWithPrompt, { wait, json }: WaitOptions): Promise<void> {
  if (json && !wait) return printJson(task);
  if (wait) leaveOnInterrupt(goesOn(task));
  tell(`Task ${shortId(task)} is `, statusWord(task.status), `: ${pageOf(server, task)}`);
  if (wait) await awaitOutcome(server, task, json);
  else if (!process.stdout.isTTY) print(task.id);
}

export function leaveOnInterrupt(farewell: string): void {
  process.once("SIGINT", () => {
    showLive();
    tell(farewell);
    process.exit(EXIT.interrupted);
  });
}

function goesOn(task: TaskWithPrompt): string {
  return `The task goes on. \`drydock cancel ${shortId(task)}\` stops it.`;
}

async function awaitOutcome(server: Server, start: TaskWithPrompt, json = false): Promise<void> {
  const progress = new Progress(start);
  const task = await follow(server, start, start.lastEvent, (event) => progress.hear(event)).finally(() =>
    progress.stop(),
  );

  process.exitCode = exitCodeOf(task);
  if (json) return printJson(task);
  printTitle(task);
  printOutcome(task);
}

/** A line for each phase that is over, and on a terminal a live one for what is happening now. */
class Progress {
  private status: Status;
  private since = new Date().toISOString();
  private step: string;
  private frame = 0;
  private readonly timer = setInterval(() => this.draw(), FRAME_MS).unref();

  constructor({ status, step }: TaskWithPrompt) {
    this.status = status;
    this.step = step ?? "";
  }

  hear(event: TaskEvent): void {
    if (event.type === "tool_call") this.step = callWords(event);
    if (event.type === "log") this.step = event.source === "setup" ? "Setting up" : "Running the tests";
    if (event.type === "notice" && event.level === "warning") tell(styled("yellow", `• ${oneLine(event.text)}`));
    if (event.type !== "status") return;
    tell(styled("gray", `• ${this.status} (${timeBetween(this.since)})`));
    [this.status, this.since, this.step] = [event.status, new Date().toISOString(), ""];
  }

  stop(): void {
    clearInterval(this.timer);
    showLive();
  }

  private draw(): void {
    const spinner = SPINNER[this.frame++ % SPINNER.length];
    showLive(`${spinner} `, statusWord(this.status), ` ${timeBetween(this.since)}  `, styled("gray", this.step));
  }
}
