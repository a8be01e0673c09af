import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { connect } from "node:net";
import type { Duplex } from "node:stream";
import { isListed, isPublic, matchesHost, ownAddresses } from "./addresses.ts";

const CONNECT_DEADLINE_MS = 30_000;

export interface EgressPolicy {
  hosts: string[] | "any";
  /** Destinations that an admin allows although they are not public. */
  exceptions: string[];
}

export interface Network {
  resolve(host: string): Promise<LookupAddress[]>;
  connect(addresses: LookupAddress[], port: number): Promise<Duplex>;
  ownAddresses(): string[];
}

export type Dial = (host: string, port: number) => Promise<Duplex>;

export class Refused extends Error {}

/** Resolves a name once, and connects only to addresses from that answer that passed the check. */
export function dialler({ hosts, exceptions }: EgressPolicy, network: Network = realNetwork): Dial {
  return async (host, port) => {
    // Checked before the look-up, since a name can itself carry data out.
    if (hosts !== "any" && !hosts.some((pattern) => matchesHost(pattern, host))) {
      throw new Refused(`${host} is not under network.allow in .drydock.yml.`);
    }
    const own = network.ownAddresses();
    const permitted = (await network.resolve(host)).filter(
      ({ address }) => isPublic(address, own) || exceptions.some((entry) => isListed(entry, host, address, port)),
    );
    if (!permitted.length) {
      throw new Refused(`${host}:${port} is a private or local address. An admin can list it in DRYDOCK_EGRESS_ALLOW.`);
    }
    return network.connect(permitted, port);
  };
}

const realNetwork: Network = {
  resolve: (host) => lookup(host, { all: true }),
  ownAddresses,
  async connect(addresses, port) {
    const socket = connect({
      host: "checked.invalid",
      port,
      allowHalfOpen: true,
      noDelay: true,
      autoSelectFamily: true,
      autoSelectFamilyAttemptTimeout: 2000,
      lookup: (_host, _options, answer) => process.nextTick(answer, null, addresses),
    });
    try {
      await once(socket, "connect", { signal: AbortSignal.timeout(CONNECT_DEADLINE_MS) });
      return socket;
    } catch (error) {
      socket.destroy();
      throw error;
    }
  },
};
