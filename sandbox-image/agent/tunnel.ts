import { on, once } from "node:events";
import type { ServerHttp2Stream } from "node:http2";
import { createServer, type Socket } from "node:net";
import { pipeline } from "node:stream/promises";
import { sessionEnv } from "./process/user.ts";

const PROXY_PORT = 3128;

const server = createServer({ allowHalfOpen: true, pauseOnConnect: true }, (socket) => socket.on("error", () => {}));
const connections = on(server, "connection") as AsyncIterator<[Socket]>;

/** Points commands at a loopback port. The proxy behind it, and every decision, is the worker's. */
export async function listen(): Promise<void> {
  await once(server.listen(PROXY_PORT, "127.0.0.1"), "listening");
  for (const name of ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"]) {
    sessionEnv[name] = `http://127.0.0.1:${PROXY_PORT}`;
  }
}

/** Answers when a command connects, then carries that connection. */
export async function acceptConnection(stream: ServerHttp2Stream): Promise<void> {
  const [socket] = (await connections.next()).value as [Socket];
  stream.respond();
  await pipeline(socket, stream, socket).catch(() => {});
}
