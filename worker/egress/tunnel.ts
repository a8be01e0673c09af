import type { Duplex } from "node:stream";
import type { EventBody } from "../../protocol/events.ts";
import type { Channel } from "../sandbox/channel.ts";
import { namesPlace } from "./addresses.ts";
import { dialler, type EgressPolicy } from "./dialler.ts";
import { createProxy } from "./proxy.ts";

const MAX_CONNECTIONS = 256;
const MAX_REPORTED_HOSTS = 20;
const LOOPBACK = { localhost: "127.0.0.1", "127.0.0.1": "127.0.0.1", "::1": "::1" };

export type Refusal = Extract<EventBody, { type: "refused_host" }>;

/** Gives a sandbox an HTTP proxy on its loopback, served from here. Returns a function that cuts it off. */
export async function openTunnel(
  channel: Channel,
  policy: EgressPolicy,
  onRefused: (refusal: Refusal) => void,
): Promise<() => void> {
  const reported = new Set<string>();
  const proxy = createProxy(dialler(policy), ({ host, message, allowable }) => {
    if (reported.has(host) || reported.size >= MAX_REPORTED_HOSTS) return;
    reported.add(host);
    onRefused({ type: "refused_host", host, reason: message, allowable });
  });
  const online = policy.hosts.length > 0;
  // Loopback is the sandbox's own, unless an admin has opened the worker's.
  const direct = Object.entries(LOOPBACK)
    .filter(([host, address]) => !online || !policy.egressAllow.some((entry) => namesPlace(entry, host, address)))
    .map(([host]) => host);
  await channel.call("listen", { online, direct });

  const open = new Map<Duplex, Promise<unknown>>();
  let isCut = false;
  const accept = async (): Promise<void> => {
    for (;;) {
      if (open.size >= MAX_CONNECTIONS) await Promise.race(open.values());
      const connection = await channel.nextConnection();
      if (isCut) return void connection.destroy();
      const closed = new Promise((resolve) => connection.once("close", resolve)).then(() => open.delete(connection));
      open.set(connection, closed);
      proxy.emit("connection", connection);
    }
  };
  // It ends when the channel does, and whoever uses the sandbox hears of that.
  accept().catch(() => {});
  return () => {
    isCut = true;
    for (const connection of open.keys()) connection.destroy();
  };
}
