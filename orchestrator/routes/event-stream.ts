import { once } from "node:events";
import { Readable } from "node:stream";
import { promisify } from "node:util";
import type { FastifyInstance } from "fastify";
import type { ZodTypeProvider } from "fastify-type-provider-zod";
import { z } from "zod";
import type { Core } from "../../core/core.ts";
import { TASK_CHANGED } from "../../core/database/wakeups.ts";
import { resultIdOf } from "../../core/tasks/files.ts";
import { readHistory } from "../../core/tasks/history.ts";
import { count, TaskParams } from "../../protocol/api/operation.ts";
import type { TaskEvent } from "../../protocol/events.ts";

const PAGE = { limit: 200, maxBytes: 1 << 20 };
const KEEP_ALIVE_MS = 15_000;

const schema = {
  summary:
    "A task's events as server-sent events, from the start, `after` or `Last-Event-ID`. It stays open for follow-ups. " +
    "As a WebSocket, each message is an array of them.",
  params: TaskParams,
  querystring: z.object({ after: count.default(0) }),
  headers: z.looseObject({
    "last-event-id": z
      .string()
      .regex(/^\d{0,9}$/, "Last-Event-ID must be an event's number.")
      .optional(),
  }),
};

export function eventStreamRoute(app: FastifyInstance, core: Core): void {
  app.withTypeProvider<ZodTypeProvider>().route({
    method: "GET",
    url: "/api/v1/tasks/:id/events",
    config: { access: "user" },
    schema,
    preHandler: async ({ params }) => void (await resultIdOf(core.db, params.id)),

    handler: async ({ params, query, headers }, reply) => {
      const after = Number(headers["last-event-id"] || query.after);
      const batches = follow(core, params.id, after, once(reply.raw, "close"));
      return reply
        .type("text/event-stream")
        .headers({ "cache-control": "no-cache, no-transform", "x-accel-buffering": "no" })
        .send(Readable.from(asServerSent(batches), { objectMode: false }));
    },

    // For browsers, which allow a host six streams over all their tabs, but any number of sockets.
    wsHandler: async (socket, request) => {
      const { id } = request.params as z.output<typeof schema.params>;
      const { after } = request.query as z.output<typeof schema.querystring>;
      const send = promisify<string>(socket.send.bind(socket));
      for await (const events of follow(core, id, after, once(socket, "close"))) {
        await send(JSON.stringify(events)).catch(() => socket.terminate());
      }
    },
  });
}

async function* asServerSent(batches: AsyncIterable<TaskEvent[]>): AsyncGenerator<string> {
  for await (const events of batches) {
    yield events.map((event) => `id: ${event.seq}\ndata: ${JSON.stringify(event)}\n\n`).join("") || ":\n\n";
  }
}

/**
 * Reads from the table at the client's own pace, so that a slow client costs no memory and misses nothing.
 * An empty batch keeps the connection alive.
 */
async function* follow(
  { db, wakeups }: Core,
  taskId: string,
  after: number,
  closed: Promise<unknown>,
): AsyncGenerator<TaskEvent[]> {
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
      const { items, more } = await readHistory(db, taskId, { ...PAGE, after: position });
      yield items;
      position = items.at(-1)?.seq ?? position;
      if (!more) await woken;
    }
  } finally {
    clearInterval(keepAlive);
    unwatch();
  }
}
