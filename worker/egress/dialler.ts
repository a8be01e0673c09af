import type { LookupAddress } from "node:dns";
import { isIP } from "node:net";
import type { Duplex } from "node:stream";
import { matchesAny, notPermitted } from "../../core/environments/hosts.ts";
import { isListed, isPublic } from "./addresses.ts";
import { type Network, realNetwork } from "./network.ts";
import { proxyHeaders, tunnelThrough } from "./upstream.ts";

export interface EgressPolicy {
  /** Patterns of the hosts that may be reached. */
  hosts: string[];
  /** Patterns of those that a repository could add. */
  networkPermit: string[];
  /** Destinations that an admin allows although they are not public. */
  egressAllow: string[];
  /** Whether the worker's own proxy gets names, which it must then check itself. */
  proxyResolves: boolean;
}

/** A connection to the destination. With `proxied`, it leads to the worker's own proxy, which wants that request. */
export interface Connection {
  socket: Duplex;
  proxied?: { origin: string; headers: Record<string, string> };
}

export type Dial = (host: string, port: number, scheme: "http" | "https") => Promise<Connection>;

export class Refused extends Error {
  constructor(
    readonly host: string,
    reason: string,
    /** Whether `network.allow` could open it. */
    readonly allowable = false,
  ) {
    super(reason);
  }
}

/** Resolves a name once, and connects only to addresses from that answer that passed the check. */
export function dialler(policy: EgressPolicy, network: Network = realNetwork): Dial {
  const checkedAddresses = async (host: string, port: number): Promise<[LookupAddress, ...LookupAddress[]]> => {
    const own = network.ownAddresses();
    const [first, ...others] = (await network.resolve(host)).filter(
      ({ address }) =>
        isPublic(address, own) || policy.egressAllow.some((entry) => isListed(entry, host, address, port)),
    );
    if (first) return [first, ...others];
    const reason = `${host}:${port} is a private or local address. An admin can list it in DRYDOCK_EGRESS_ALLOW.`;
    throw new Refused(host, reason);
  };

  return async (host, port, scheme) => {
    // Checked before the look-up, since a name can itself carry data out.
    if (!matchesAny(policy.hosts, host)) {
      if (!matchesAny(policy.networkPermit, host)) throw new Refused(host, notPermitted(host));
      throw new Refused(host, `${host} is not under network.allow in the repository's settings.`, !isIP(host));
    }
    const proxy = network.proxyFor(`${scheme}://${authority(host, port)}`);
    if (!proxy) return { socket: await network.connect(await checkedAddresses(host, port), port) };

    const leftToProxy = policy.proxyResolves && !isIP(host) && !/(^|\.)localhost\.?$/.test(host);
    const target = authority(leftToProxy ? host : (await checkedAddresses(host, port))[0].address, port);
    const socket = await network.connectToProxy(proxy);
    // Many proxies tunnel to port 443 alone, so plain HTTP goes to them as it is.
    if (scheme === "http") return { socket, proxied: { origin: `http://${target}`, headers: proxyHeaders(proxy) } };
    return { socket: await tunnelThrough(socket, proxy, target) };
  };
}

function authority(host: string, port: number): string {
  return `${isIP(host) === 6 ? `[${host}]` : host}:${port}`;
}
