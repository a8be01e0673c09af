import { setTimeout as sleep } from "node:timers/promises";
import { Failure } from "../../core/failure.ts";
import type { TaskEvent } from "../../protocol/events.ts";
import { RequestError } from "../../protocol/request.ts";
import type { TaskWithPrompt } from "../../protocol/task.ts";
import { styled, tell } from "./output.ts";
import type { Server } from "./server.ts";

const RETRY_MS = 1000;
/** Long enough for a restart or an upgrade. */
const MAX_RETRIES = 300;
/** The server sends something every 15 s. */
const SILENCE_MS = 60_000;

type Listener = (event: TaskEvent) => unknown;

/** Hands over each event after number `after`, once and in order, until the task is at rest. Returns it as it rests. */
export async function follow(
  server: Server,
  start: TaskWithPrompt,
  after: number,
  hear: Listener,
): Promise<TaskWithPrompt> {
  let [task, position, retries] = [start, after, 0];
  const isDone = (): boolean => task.endedAt !== null && position >= task.lastEvent;

  while (!isDone()) {
    try {
      for await (const event of eventsOf(server, task.id, position, () => (retries = 0))) {
        // Before the event counts as heard, so that a failure here cannot make us miss the ending.
        if (event.type === "status" && event.seq > task.lastEvent) task = await server.task(task.id);
        await hear(event);
        position = event.seq;
        if (isDone()) return task;
      }
    } catch (error) {
      if (!mayPass(error) || retries >= MAX_RETRIES) throw error;
    }
    if (retries++ === 1) tell(styled("gray", `Lost ${server.url}. Trying again.`));
    await sleep(RETRY_MS);
  }
  return task;
}

async function* eventsOf(server: Server, id: string, after: number, onData: () => unknown): AsyncGenerator<TaskEvent> {
  const stream = await server.events(id, after);
  stream.setTimeout(SILENCE_MS, () => stream.destroy());
  let unfinished = "";
  for await (const piece of stream.setEncoding("utf8")) {
    onData();
    const lines = (unfinished + piece).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) if (line.startsWith("data: ")) yield JSON.parse(line.slice("data: ".length));
  }
}

function mayPass(error: unknown): boolean {
  if (error instanceof RequestError) return error.status >= 500 || error.status === 429;
  if (error instanceof Failure) return error.code === "unreachable";
  return error instanceof Error && "code" in error;
}
