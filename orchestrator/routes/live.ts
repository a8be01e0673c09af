import { setTimeout as sleep } from "node:timers/promises";
import type { WebSocket } from "@fastify/websocket";
import type { FastifyInstance } from "fastify";
import type { Core } from "../../core/core.ts";
import { TASK_CHANGED } from "../../core/database/wakeups.ts";
import { visibleRepositories } from "../../core/people/access.ts";
import type { Actor } from "../../core/people/actor.ts";
import { getChanges, type TaskChangeView } from "../../core/tasks/views.ts";
import { LIVE_PATH } from "../../protocol/api.ts";

const MIN_INTERVAL_MS = 30;
const PING_MS = 25_000;
const MAX_UNSENT_BYTES = 8 << 20;

/** One open dashboard. Learning what it may see can take a call to GitHub, which must hold up no other. */
class Viewer {
  /** Only the latest state of each task waits. */
  private readonly unsent = new Map<string, TaskChangeView>();
  private sending = false;

  constructor(
    private readonly core: Core,
    private readonly actor: Actor,
    readonly socket: WebSocket,
  ) {}

  async tell(changes: TaskChangeView[]): Promise<void> {
    for (const change of changes) this.unsent.set(change.id, change);
    if (this.sending) return;
    this.sending = true;
    try {
      const visible = await visibleRepositories(this.core, this.actor);
      if (this.socket.bufferedAmount > MAX_UNSENT_BYTES) return this.socket.terminate();
      for (const { repositoryId, json } of this.unsent.values()) {
        if (!visible || visible.includes(repositoryId)) this.socket.send(json);
      }
    } catch (err) {
      this.core.log.warn({ err }, "could not learn what a dashboard may see");
      this.socket.terminate();
    } finally {
      this.unsent.clear();
      this.sending = false;
    }
  }
}

/** Sends each task that changes to the dashboards that may see it. One query serves all the changes of a moment. */
export function liveRoute(app: FastifyInstance, core: Core): void {
  const viewers = new Set<Viewer>();
  const changed = new Set<string>();
  let reading = false;

  // A dashboard that is cut off reconnects and reads the list again, which makes up for anything missed.
  const cutOffAll = (): void => {
    for (const { socket } of viewers) socket.terminate();
  };

  const readChanges = async (): Promise<void> => {
    while (changed.size) {
      const ids = [...changed];
      changed.clear();
      const changes = await getChanges(core.db, ids);
      for (const viewer of viewers) void viewer.tell(changes);
      await sleep(MIN_INTERVAL_MS);
    }
  };

  core.wakeups.on("reconnected", cutOffAll).on(TASK_CHANGED, async (id) => {
    if (!viewers.size) return;
    changed.add(id);
    if (reading) return;
    reading = true;
    await readChanges().catch((err: unknown) => {
      core.log.warn({ err }, "could not send live changes");
      cutOffAll();
    });
    reading = false;
  });

  const schema = { summary: "A WebSocket on which each message is a task that has just changed." };
  app.get(LIVE_PATH, { websocket: true, schema, config: { access: "user" } }, (socket, { actor }) => {
    const viewer = new Viewer(core, actor, socket);
    const ping = setInterval(() => socket.ping(), PING_MS);
    viewers.add(viewer);
    socket.on("close", () => {
      clearInterval(ping);
      viewers.delete(viewer);
    });
  });
}
