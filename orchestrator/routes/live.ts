import { setTimeout as sleep } from "node:timers/promises";
import type { WebSocket } from "@fastify/websocket";
import type { FastifyInstance } from "fastify";
import type { Core } from "../../core/core.ts";
import { TASK_CHANGED } from "../../core/database/wakeups.ts";
import { getTasks } from "../../core/tasks/views.ts";
import { LIVE_PATH } from "../../protocol/api.ts";

const MIN_INTERVAL_MS = 40;
const PING_MS = 25_000;
const MAX_UNSENT_BYTES = 8 << 20;

/** Sends each task that changes to every open dashboard. One query serves all the changes of a moment. */
export function liveRoute(app: FastifyInstance, { db, wakeups, log }: Core): void {
  const sockets = new Set<WebSocket>();
  const changed = new Set<string>();
  let sending = false;

  // A dashboard that is cut off reconnects and reads the list again, which makes up for anything missed.
  const cutOffAll = (): void => {
    for (const socket of sockets) socket.terminate();
  };

  const sendChanges = async (): Promise<void> => {
    while (changed.size) {
      const ids = [...changed];
      changed.clear();
      const messages = (await getTasks(db, ids)).map((task) => JSON.stringify(task));
      for (const socket of sockets) {
        if (socket.bufferedAmount > MAX_UNSENT_BYTES) socket.terminate();
        else for (const message of messages) socket.send(message);
      }
      await sleep(MIN_INTERVAL_MS);
    }
  };

  wakeups.on("reconnected", cutOffAll).on(TASK_CHANGED, async (id) => {
    if (!sockets.size) return;
    changed.add(id);
    if (sending) return;
    sending = true;
    await sendChanges().catch((err: unknown) => {
      log.warn({ err }, "could not send live changes");
      cutOffAll();
    });
    sending = false;
  });

  const schema = { summary: "A WebSocket on which each message is a task that has just changed." };
  app.get(LIVE_PATH, { websocket: true, schema }, (socket) => {
    const ping = setInterval(() => socket.ping(), PING_MS);
    sockets.add(socket);
    socket.on("close", () => {
      clearInterval(ping);
      sockets.delete(socket);
    });
  });
}
