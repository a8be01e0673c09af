import type { Config } from "../config.ts";

/** `*.example.com` takes every name under example.com, but not example.com itself. `*` takes all. */
export function matchesHost(pattern: string, host: string): boolean {
  const [wanted, name] = [pattern.toLowerCase(), host.toLowerCase().replace(/\.$/, "")];
  return wanted === "*" || (wanted.startsWith("*.") ? name.endsWith(wanted.slice(1)) : name === wanted);
}

export function matchesAny(patterns: string[], host: string): boolean {
  return patterns.some((pattern) => matchesHost(pattern, host));
}

/** What is left of a repository's `network.allow` within what the admin permits. */
export function permittedHosts(wanted: string[], { networkPermit }: Pick<Config, "networkPermit">): string[] {
  return [
    ...new Set([
      ...wanted.filter((host) => matchesAny(networkPermit, host)),
      ...networkPermit.filter((host) => matchesAny(wanted, host)),
    ]),
  ];
}

export function notPermitted(host: string): string {
  return `${host} is not among the hosts that DRYDOCK_NETWORK_PERMIT lets a repository allow.`;
}
