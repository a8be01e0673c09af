import { once } from "node:events";
import { Readable } from "node:stream";
import type { FastifyInstance } from "fastify";
import type { ZodTypeProvider } from "fastify-type-provider-zod";
import { z } from "zod";
import type { Core } from "../../core/core.ts";
import { TASK_CHANGED } from "../../core/database/wakeups.ts";
import { readEvents } from "../../core/tasks/event-log.ts";
import { resultIdOf } from "../../core/tasks/files.ts";
import { TaskParams } from "../../protocol/api.ts";

const PAGE_SIZE = 200;
const KEEP_ALIVE_MS = 15_000;

const schema = {
  summary:
    "A task's events as server-sent events, from the start or from `Last-Event-ID`. It stays open for follow-ups.",
  params: TaskParams,
  headers: z.looseObject({
    "last-event-id": z
      .string()
      .regex(/^\d{0,9}$/, "Last-Event-ID must be an event's number.")
      .optional(),
  }),
};

export function eventStreamRoute(app: FastifyInstance, core: Core): void {
  app
    .withTypeProvider<ZodTypeProvider>()
    .get("/api/v1/tasks/:id/events", { config: { access: "user" }, schema }, async ({ params, headers }, reply) => {
      await resultIdOf(core.db, params.id);
      const closed = once(reply.raw, "close");
      return reply
        .type("text/event-stream")
        .headers({ "cache-control": "no-cache, no-transform", "x-accel-buffering": "no" })
        .send(
          Readable.from(follow(core, params.id, Number(headers["last-event-id"] ?? 0), closed), { objectMode: false }),
        );
    });
}

/** Reads from the table at the client's own pace, so that a slow client costs no memory and misses nothing. */
async function* follow(
  { db, wakeups }: Core,
  taskId: string,
  after: number,
  closed: Promise<unknown>,
): AsyncGenerator<string> {
  let wake = (): void => {};
  let isOpen = true;
  const close = (): void => {
    isOpen = false;
    wake();
  };
  closed.then(close, close);
  const unwatch = wakeups.watch(TASK_CHANGED, taskId, () => wake());
  const keepAlive = setInterval(() => wake(), KEEP_ALIVE_MS);
  try {
    for (let position = after; isOpen; ) {
      // Made before the read, so that an event stored during it is not slept through.
      const woken = new Promise<void>((resolve) => {
        wake = resolve;
      });
      const events = await readEvents(db, taskId, position, PAGE_SIZE);
      yield events.map((event) => `id: ${event.seq}\ndata: ${JSON.stringify(event)}\n\n`).join("") || ":\n\n";
      position = events.at(-1)?.seq ?? position;
      if (events.length < PAGE_SIZE) await woken;
    }
  } finally {
    clearInterval(keepAlive);
    unwatch();
  }
}
