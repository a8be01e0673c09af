import { on, once } from "node:events";
import { existsSync } from "node:fs";
import type { ServerHttp2Stream } from "node:http2";
import { createServer, type Socket } from "node:net";
import { pipeline } from "node:stream/promises";
import { type Calls, KEYSTORE } from "../../protocol/channel.ts";
import { setNetworkEnv } from "./process/env.ts";
import { state } from "./state.ts";

const server = createServer({ allowHalfOpen: true, pauseOnConnect: true }, (socket) => socket.on("error", () => {}));
const connections = on(server, "connection") as AsyncIterator<[Socket]>;

/** Below the ports that the kernel hands out, and none that a repository's own servers are likely to want. */
const PROXY_PORT = 31_280;

/** Points commands at a loopback port. The proxy behind it, and every decision, is the worker's. */
export async function listen({ online, direct }: Parameters<Calls["listen"]>[0]): Promise<void> {
  await once(server.listen(PROXY_PORT, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${PROXY_PORT}`;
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
  server.close();
  setNetworkEnv({}, false);
}

/** Answers when a command connects, then carries that connection. */
export async function acceptConnection(stream: ServerHttp2Stream): Promise<void> {
  const [socket] = (await connections.next()).value as [Socket];
  stream.respond();
  await pipeline(socket, stream, socket).catch(() => {});
}
