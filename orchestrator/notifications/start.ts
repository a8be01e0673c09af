import { setMaxListeners } from "node:events";
import type { Core } from "../../core/core.ts";
import type { Row } from "../../core/database/client.ts";
import { MINUTE_MS } from "../../core/deadline.ts";
import { onDuty } from "../../core/duties.ts";
import { every, type Stoppable } from "../../core/periodic.ts";
import { deliver, dropOutdated } from "./deliver.ts";
import { quietHoursOf } from "./destinations.ts";
import { isQuiet } from "./quiet-hours.ts";

const LOOK_MS = 1000;

/** One orchestrator sends for all. Each destination is served by itself, so that a dead one holds up no other. */
export function startNotifications(core: Core): Stoppable {
  return onDuty(core, "notifications", () => {
    const stopping = new AbortController();
    setMaxListeners(0, stopping.signal);
    const serving = new Map<string, Promise<unknown>>();
    const looking = every(LOOK_MS, core.log, async () => {
      const where = { id: { notIn: [...serving.keys()] }, dueAt: { lte: new Date() }, notifications: { some: {} } };
      for (const { id } of await core.db.destination.findMany({ where, select: { id: true } })) {
        const served = serve(core, id, stopping.signal)
          .catch((err: unknown) => core.log.warn({ err }, "could not send a notification"))
          .finally(() => serving.delete(id));
        serving.set(id, served);
      }
    });
    return {
      async stop() {
        stopping.abort();
        await looking.stop();
        await Promise.all(serving.values());
      },
    };
  });
}

async function serve(core: Core, id: string, stopping: AbortSignal): Promise<void> {
  await dropOutdated(core, id);
  while (!stopping.aborted) {
    const destination = await core.db.destination.findUnique({ where: { id } });
    if (!destination || (await restsFor(core, destination)) || !(await deliver(core, destination, stopping))) return;
  }
}

/** In quiet hours, looks again when the next minute begins. */
async function restsFor({ db }: Core, destination: Row.Destination): Promise<boolean> {
  const hours = quietHoursOf(destination);
  if (!hours || !isQuiet(hours, new Date())) return false;
  const dueAt = new Date(Math.ceil(Date.now() / MINUTE_MS) * MINUTE_MS);
  await db.destination.updateMany({ where: { id: destination.id, quietJson: destination.quietJson }, data: { dueAt } });
  return true;
}
