import {
  createServer,
  request as httpRequest,
  type IncomingMessage,
  type Server,
  type ServerResponse,
} from "node:http";
import { type Duplex, pipeline } from "node:stream";
import { messageOf } from "../../core/failure.ts";
import type { Channel } from "../sandbox/channel.ts";
import { type Dial, Refused } from "./dialler.ts";

const MAX_CONNECTIONS = 256;
const MAX_REPORTED_REFUSALS = 20;

/** Gives a sandbox an HTTP proxy on its loopback, served from here, until the sandbox is gone. */
export async function openTunnel(channel: Channel, dial: Dial, onRefused: (reason: string) => void): Promise<void> {
  const reported = new Set<string>();
  const proxy = createProxy(dial, (reason) => {
    if (reported.has(reason) || reported.size >= MAX_REPORTED_REFUSALS) return;
    reported.add(reason);
    onRefused(reason);
  });
  await channel.call("listen", null);

  const open = new Set<Promise<unknown>>();
  const accept = async (): Promise<never> => {
    for (;;) {
      if (open.size >= MAX_CONNECTIONS) await Promise.race(open);
      const connection = await channel.nextConnection();
      const closed: Promise<unknown> = new Promise((resolve) => connection.once("close", resolve)).then(() =>
        open.delete(closed),
      );
      open.add(closed);
      proxy.emit("connection", connection);
    }
  };
  // It ends when the channel does, and whoever uses the sandbox hears of that.
  accept().catch(() => {});
}

/** A forward proxy that listens nowhere: connections are handed to it. */
export function createProxy(dial: Dial, onRefused: (reason: string) => void): Server {
  const reach = async (address: string): Promise<{ url: URL; upstream: Duplex }> => {
    const url = new URL(address);
    if (url.protocol !== "http:") throw new Error("Use CONNECT for anything but plain HTTP.");
    return { url, upstream: await dial(url.hostname.replace(/^\[|\]$/g, ""), Number(url.port || 80)) };
  };
  const statusFor = (error: unknown): number => {
    if (error instanceof Refused) onRefused(error.message);
    return error instanceof Refused ? 403 : 502;
  };

  const tunnel = (request: IncomingMessage, client: Duplex, head: Buffer): void => {
    client.on("error", () => {});
    reach(`http://${request.url}`).then(
      ({ upstream }) => {
        client.write("HTTP/1.1 200 Connection established\r\n\r\n");
        upstream.write(head);
        pipeline(client, upstream, client, () => {});
      },
      (error: unknown) =>
        client
          .resume()
          .end(`HTTP/1.1 ${statusFor(error)} Not connected\r\nConnection: close\r\n\r\n${messageOf(error)}\n`),
    );
  };

  const forward = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const { url, upstream } = await reach(request.url ?? "");
    const { "proxy-connection": _, ...headers } = request.headers;
    const answer = await new Promise<IncomingMessage>((resolve, reject) => {
      const options = {
        method: request.method,
        headers: { ...headers, host: url.host },
        createConnection: () => upstream,
      };
      response.once("close", () => upstream.destroy());
      request.pipe(httpRequest(url, options, resolve).on("error", reject));
    });
    pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.headers), () => {});
  };

  return createServer((request, response) => {
    forward(request, response).catch((error: unknown) =>
      response.writeHead(statusFor(error)).end(`${messageOf(error)}\n`),
    );
  }).on("connect", tunnel);
}
