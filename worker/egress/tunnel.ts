import { PORT_ADDRESS, PROXY_PORT } from "../../protocol/channel.ts";
import type { EventBody } from "../../protocol/events.ts";
import type { Channel } from "../sandbox/channel.ts";
import { servePort } from "../sandbox/ports.ts";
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
  await channel.call("listen", { online, direct: [...direct, PORT_ADDRESS] });
  return servePort(channel, PROXY_PORT, proxy, MAX_CONNECTIONS);
}
