import { on, once } from "node:events";
import { existsSync } from "node:fs";
import type { IncomingHttpHeaders, ServerHttp2Stream } from "node:http2";
import { type AddressInfo, createServer, type Server, type Socket } from "node:net";
import { pipeline } from "node:stream/promises";
import type { Calls } from "../../protocol/channel.ts";
import { KEYSTORE, PORT_ADDRESS, PROXY_PORT } from "../../protocol/channel-rules.ts";
import { setNetworkEnv } from "./process/env.ts";
import { state } from "./state.ts";

const ports = new Map<number, { server: Server; connections: AsyncIterator<[Socket]> }>();

async function listenOn(wanted: number, address: string): Promise<number> {
  const server = createServer({ allowHalfOpen: true, pauseOnConnect: true }, (socket) => socket.on("error", () => {}));
  const connections = on(server, "connection") as AsyncIterator<[Socket]>;
  await once(server.listen(wanted, address), "listening");
  const { port } = server.address() as AddressInfo;
  ports.set(port, { server, connections });
  return port;
}

export function openPort(): Promise<number> {
  return listenOn(0, PORT_ADDRESS);
}

/** Points commands at a loopback port. The proxy behind it, and every decision, is the worker's. */
export async function listen({ online, direct }: Parameters<Calls["listen"]>[0]): Promise<void> {
  const url = `http://127.0.0.1:${await listenOn(PROXY_PORT, "127.0.0.1")}`;
  const usual = Object.entries({ http_proxy: url, https_proxy: url, no_proxy: direct.join(",") });
  const variables = Object.fromEntries(
    usual.flatMap(([name, value]) => [
      [name, value],
      [name.toUpperCase(), value],
    ]),
  );
  setNetworkEnv(online ? { ...variables, ...forToolsThatIgnoreThem(url, direct) } : variables, online);
}

function forToolsThatIgnoreThem(url: string, direct: string[]): Record<string, string> {
  const java = [
    state.env.JAVA_TOOL_OPTIONS ?? "",
    ...["http", "https"].map((scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${PROXY_PORT}`),
    `-Dhttp.nonProxyHosts=${direct.join("|")}`,
    existsSync(KEYSTORE) ? `-Djavax.net.ssl.trustStore=${KEYSTORE}` : "",
    "-Daether.connector.http.useSystemProperties=true",
  ];
  return {
    JAVA_TOOL_OPTIONS: java.join(" ").trim(),
    YARN_HTTP_PROXY: url,
    YARN_HTTPS_PROXY: url,
    NODE_USE_ENV_PROXY: "1",
  };
}

export function stopListening(): void {
  ports.get(PROXY_PORT)?.server.close();
  setNetworkEnv({}, false);
}

/** Answers when a command connects, then carries that connection. If the worker stops waiting, the port closes. */
export async function acceptConnection(
  stream: ServerHttp2Stream,
  signal: AbortSignal,
  headers: IncomingHttpHeaders,
): Promise<void> {
  const port = ports.get(Number(headers.port));
  if (!port) throw new Error(`Port ${headers.port} is not open.`);
  signal.addEventListener("abort", () => stream.headersSent || port.server.close());
  const [socket] = (await port.connections.next()).value as [Socket];
  if (stream.destroyed) return void socket.destroy();
  stream.respond();
  await pipeline(socket, stream, socket).catch(() => {});
}
