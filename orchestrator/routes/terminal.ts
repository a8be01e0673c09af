import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { WebSocket } from "@fastify/websocket";
import type { FastifyInstance } from "fastify";
import type { z } from "zod";
import type { Core } from "../../core/core.ts";
import { TERMINAL_WANTED } from "../../core/database/wakeups.ts";
import { Failure } from "../../core/failure.ts";
import { changeAs } from "../../core/tasks/operations.ts";
import { Relay, reasonFor, type TerminalPlace } from "../../core/terminal/relay.ts";
import { AttemptQuery, TaskParams } from "../../protocol/api/operation.ts";
import { type FromTerminal, TERMINAL_PATH, ToTerminal } from "../../protocol/terminal.ts";

const MAX_FOR_EACH_PERSON = 2;
/** A worker that has just had a terminal closed needs a moment to have room again. */
const CALLS_FOR_A_WORKER = 10;
const CALL_INTERVAL_MS = 500;
const NO_ROOM = "No worker has room for a terminal. Close one, or raise DRYDOCK_MAX_TERMINALS.";
const PING_MS = 25_000;
const MAX_UNSENT_BYTES = 8 << 20;

export function terminalRoutes(app: FastifyInstance, core: Core): void {
  const owners = new Map<WebSocket, string>();
  app.get<{ Params: z.infer<typeof TaskParams>; Querystring: z.infer<typeof AttemptQuery> }>(
    TERMINAL_PATH,
    {
      websocket: true,
      config: { access: "writer" },
      schema: {
        summary: "A WebSocket to a shell in a new sandbox with the task's files. Nothing that it changes is kept.",
        params: TaskParams,
        querystring: AttemptQuery,
      },
      preHandler: ({ actor, params }) => changeAs(core, actor, params.id, async () => {}),
    },
    async (socket, { actor, params, query }) => {
      try {
        if ([...owners.values()].filter((id) => id === actor.id).length >= MAX_FOR_EACH_PERSON)
          throw new Failure("conflict", `You have ${MAX_FOR_EACH_PERSON} terminals open. Close one first.`);
        owners.set(socket, actor.id);
        socket.once("close", () => owners.delete(socket));
        await carry(core, socket, { taskId: params.id, attempt: query.attempt });
      } catch (error) {
        socket.send(JSON.stringify({ type: "ended", reason: reasonFor(error, core.log) } satisfies FromTerminal));
      }
      socket.resume();
      socket.close();
    },
  );
}

/** Finds a worker, and passes messages both ways until either end is done. */
async function carry({ databaseUrl, db }: Core, socket: WebSocket, place: TerminalPlace): Promise<void> {
  const id = randomBytes(12).toString("hex");
  const relay = new Relay(databaseUrl, id, "orchestrator");
  const over = new AbortController();
  const { signal } = over;
  relay.signal.addEventListener("abort", () => over.abort(relay.signal.reason));
  const fail = (message: string): void => over.abort(new Failure("terminal_failed", message));
  // A laptop that was shut closes nothing.
  const ping = setInterval(() => socket.ping(), PING_MS);
  const silence = setTimeout(() => socket.terminate(), 3 * PING_MS);
  socket.on("pong", () => silence.refresh());

  // The socket is read no faster than the database takes its messages.
  let unsent = 0;
  socket.pause();
  socket.once("close", () => fail("It was closed."));
  socket.on("message", async (data) => {
    const message = parse(String(data));
    if (!message) return fail("The terminal was sent a message that it cannot read.");
    if (unsent++ === 0) socket.pause();
    await relay.send(message);
    if (--unsent === 0) socket.resume();
  });

  let isClaimed = false;
  try {
    await relay.connect((message) => {
      if (message.type === "claimed") {
        isClaimed = true;
        void relay.send({ type: "open", ...place });
        socket.resume();
      } else if (message.type === "ended") fail(message.reason);
      else if (socket.bufferedAmount > MAX_UNSENT_BYTES) socket.terminate();
      else socket.send(JSON.stringify(message));
    });
    for (let calls = 0; !isClaimed && !signal.aborted; calls++) {
      if (calls === CALLS_FOR_A_WORKER) throw new Failure("conflict", NO_ROOM);
      await db.$executeRaw`SELECT pg_notify(${TERMINAL_WANTED}, ${id})`;
      await sleep(CALL_INTERVAL_MS);
    }
    if (!signal.aborted) await once(signal, "abort");
    throw signal.reason;
  } finally {
    clearInterval(ping);
    clearTimeout(silence);
    void relay.send({ type: "close" });
    void relay.close();
  }
}

function parse(text: string): ToTerminal | undefined {
  try {
    return ToTerminal.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
