import type { TaskEvent } from "../../protocol/events.ts";
import { exitCodeOf } from "./exit-codes.ts";
import { follow } from "./follow.ts";
import { drained, printJson, printLines } from "./output.ts";
import { Server } from "./server.ts";
import { Transcript } from "./transcript.ts";

export interface LogOptions {
  follow?: boolean;
  full?: boolean;
  json?: boolean;
}

export async function logs(id: string, options: LogOptions): Promise<void> {
  const server = new Server();
  const task = await server.task(id);
  const transcript = new Transcript({ attempts: task.attempts, full: options.full });
  const hear = async (event: TaskEvent): Promise<void> => {
    if (options.json) printJson(event);
    else printLines(transcript.add(event));
    if (process.stdout.writableNeedDrain) await drained(process.stdout);
  };

  if (options.follow) process.exitCode = exitCodeOf(await follow(server, task, 0, hear));
  else {
    for (let after = 0; after < task.lastEvent; ) {
      const { items } = await server.call("listEvents", { params: task, query: { after } });
      for (const event of items) await hear(event);
      after = items.at(-1)?.seq ?? task.lastEvent;
    }
  }
  printLines(transcript.end());
}
