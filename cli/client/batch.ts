import { count } from "../../core/text.ts";
import type { Batch } from "../../protocol/api/batches.ts";
import { EXIT, exitCodeOf } from "./exit-codes.ts";
import { follow } from "./follow.ts";
import { printTable } from "./ls.ts";
import { print, printJson, showLive, styled, tell } from "./output.ts";
import type { Server } from "./server.ts";
import { leaveOnInterrupt, type WaitOptions } from "./wait.ts";

/** As `report` does for one task. After a wait, the exit code is the highest of the tasks'. */
export async function reportBatch(server: Server, started: Batch, { wait, json }: WaitOptions): Promise<void> {
  if (wait) leaveOnInterrupt("The tasks go on.");
  tell(`Started ${count(started.counts.started, "task")}: ${server.url}/batches/${started.id}`);
  const batch = wait ? await awaitAll(server, started) : started;

  const tasks = batch.items.flatMap(({ task }) => task ?? []);
  const refused = batch.items.filter(({ reason, task }) => reason && !task);
  for (const { repo, reason } of refused) tell(styled("red", "✗ "), `${repo}: ${reason}`);
  process.exitCode = Math.max(refused.length && EXIT.error, ...(wait ? tasks.map(exitCodeOf) : []));
  if (json) printJson(batch);
  else if (wait || process.stdout.isTTY) printTable(tasks);
  else for (const { id } of tasks) print(id);
}

/** They run side by side, so to follow one after the other takes no longer. */
async function awaitAll(server: Server, { id: batchId, items }: Batch): Promise<Batch> {
  try {
    for (const [index, { repo, task }] of items.entries()) {
      if (!task) continue;
      showLive(`Waiting for ${repo}, ${index + 1} of ${items.length}`);
      const current = await server.task(task.id);
      await follow(server, current, current.lastEvent, () => {});
    }
  } finally {
    showLive();
  }
  return server.call("getBatch", { params: { batchId } });
}
