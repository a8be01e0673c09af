// Speaking to the worker's own proxy. Its password stays on this side of the channel.
import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import type { Duplex } from "node:stream";
import { urlToHttpOptions } from "node:url";
import { CONNECT_DEADLINE_MS } from "./network.ts";

export function proxyHeaders(proxy: URL): Record<string, string> {
  const { auth } = urlToHttpOptions(proxy);
  return auth ? { "proxy-authorization": `Basic ${Buffer.from(auth).toString("base64")}` } : {};
}

export async function tunnelThrough(socket: Duplex, proxy: URL, target: string): Promise<Duplex> {
  const headers = { host: target, ...proxyHeaders(proxy) };
  const asked = request({ method: "CONNECT", path: target, headers, createConnection: () => socket });
  try {
    const answered = once(asked.on("error", () => {}).end(), "connect", {
      signal: AbortSignal.timeout(CONNECT_DEADLINE_MS),
    });
    const [{ statusCode }, , head] = (await answered) as [IncomingMessage, Duplex, Buffer];
    if (statusCode !== 200) {
      const hint = "If it takes only names, an admin can set DRYDOCK_PROXY_RESOLVES=true.";
      throw new Error(`The worker's proxy answered ${statusCode} for ${target}. ${hint}`);
    }
    socket.unshift(head);
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}
