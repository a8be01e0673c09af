import { EventEmitter, on } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { Call } from "../../protocol/tool-calls.ts";
import { parseUntrusted } from "../sandbox/untrusted.ts";
import type { AgentRequest, Wire, WireEvent } from "./wires/wire.ts";

/** An agent sends its whole history each time. It is started afresh long before that gets so long. */
export const MAX_REQUEST_BYTES = 32 << 20;
const PING_MS = 10_000;
/** As a multiple of the time that it took to read, so that a sandbox cannot keep the worker busy. */
const REST_AFTER_REFUSAL = 4;

const NOT_AWAITED = "Drydock serves only the next step of the task's own conversation.";
const UNREADABLE = `Drydock could not read the request, or it is over ${MAX_REQUEST_BYTES >> 20} MB.`;

/** A request that waits for the model's next call. */
export interface Asking {
  bytes: number;
  /** False once the agent has hung up. */
  readonly isOpen: boolean;
  reply(id: string, call: Call): void;
}

/**
 * What an agent takes for its model's API. It is no way to a model: it reads the one request that the worker waits
 * for, and refuses every other, whoever in the sandbox sends it.
 */
export class ModelPort {
  readonly server: Server = createServer((...exchange) => this.arrivals.emit("request", ...exchange));
  private readonly arrivals = new EventEmitter();
  private readonly requests = on(this.arrivals, "request") as AsyncIterator<[IncomingMessage, ServerResponse]>;

  constructor(private readonly wire: Wire) {
    this.server.maxRequestsPerSocket = 1;
  }

  /** Waits for a request in which `read` finds something. Bodies are read one at a time, which bounds memory. */
  async next<Found>(read: (request: AgentRequest) => Found | undefined): Promise<[Found, Asking]> {
    for (;;) {
      const [incoming, response] = (await this.requests.next()).value as [IncomingMessage, ServerResponse];
      if (incoming.method !== "POST" || incoming.url?.split("?")[0] !== this.wire.path) {
        refuse(response, 404, `Drydock serves only POST ${this.wire.path}.`);
        continue;
      }
      const body = await bodyOf(incoming).catch(() => undefined);
      const startedAt = Date.now();
      const request = body && this.parse(body);
      const found = request && read(request);
      if (body && found !== undefined) return [found, this.hold(response, body.length)];
      refuse(response, 400, request ? NOT_AWAITED : UNREADABLE);
      await sleep(REST_AFTER_REFUSAL * (Date.now() - startedAt));
    }
  }

  private parse(body: Buffer): AgentRequest | undefined {
    try {
      return parseUntrusted(this.wire.request, JSON.parse(body.toString()));
    } catch {
      return undefined;
    }
  }

  private hold(response: ServerResponse, bytes: number): Asking {
    response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
    const ping = setInterval(() => response.writableNeedDrain || response.write(serialize(this.wire.ping)), PING_MS);
    response.once("close", () => clearInterval(ping));
    return {
      bytes,
      get isOpen() {
        return !response.destroyed;
      },
      reply: (id, call) => {
        clearInterval(ping);
        response.end(this.wire.reply(id, call).map(serialize).join(""));
      },
    };
  }
}

async function bodyOf(incoming: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of incoming.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes > MAX_REQUEST_BYTES) throw new RangeError("too long");
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** In a shape that the clients of all three formats read. */
function refuse(response: ServerResponse, status: number, message: string): void {
  response.writeHead(status, { "content-type": "application/json" });
  response.end(JSON.stringify({ type: "error", error: { type: "invalid_request_error", message } }));
}

function serialize(event: WireEvent): string {
  if (typeof event === "string") return `data: ${event}\n\n`;
  return `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
}
