import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { connect, isIP, type Socket } from "node:net";
import { networkInterfaces } from "node:os";
import type { Duplex } from "node:stream";
import { connect as connectSecurely } from "node:tls";
import { urlToHttpOptions } from "node:url";
import { getProxyForUrl } from "proxy-from-env";

export const CONNECT_DEADLINE_MS = 30_000;

/** All that the dialler asks of the machine. */
export interface Network {
  resolve(host: string): Promise<LookupAddress[]>;
  ownAddresses(): string[];
  connect(addresses: LookupAddress[], port: number): Promise<Duplex>;
  /** The proxy through which the worker itself would reach this URL. */
  proxyFor(url: string): URL | null;
  connectToProxy(proxy: URL): Promise<Duplex>;
}

export const realNetwork: Network = {
  resolve: (host) => lookup(host, { all: true }),
  ownAddresses: () =>
    Object.values(networkInterfaces()).flatMap((addresses = []) => addresses.map(({ address }) => address)),
  connect: (addresses, port) =>
    connected(
      connect({
        host: "checked.invalid",
        port,
        allowHalfOpen: true,
        noDelay: true,
        autoSelectFamily: true,
        autoSelectFamilyAttemptTimeout: 2000,
        lookup: (_host, _options, answer) => process.nextTick(answer, null, addresses),
      }),
    ),
  proxyFor: (url) => URL.parse(getProxyForUrl(url)),
  connectToProxy(proxy) {
    const host = urlToHttpOptions(proxy).hostname ?? "";
    if (proxy.protocol === "http:") return connected(connect({ host, port: Number(proxy.port || 80) }));
    if (proxy.protocol !== "https:") throw new Error(`The worker's proxy is ${proxy.protocol}, and only HTTP will do.`);
    const servername = isIP(host) ? undefined : host;
    return connected(connectSecurely({ host, servername, port: Number(proxy.port || 443) }));
  },
};

async function connected(socket: Socket): Promise<Socket> {
  try {
    await once(socket, "connect", { signal: AbortSignal.timeout(CONNECT_DEADLINE_MS) });
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}
