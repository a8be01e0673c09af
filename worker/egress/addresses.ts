import ipaddr from "ipaddr.js";
import { matchesHost } from "../../core/environments/hosts.ts";

type Address = ipaddr.IPv4 | ipaddr.IPv6;

// The documentation and benchmarking ranges are left out on purpose: networks that inspect
// traffic resolve public names into them.
const INTERNAL = [
  "0.0.0.0/8",
  "10.0.0.0/8",
  "100.64.0.0/10",
  "127.0.0.0/8",
  "168.63.129.16/32", // Azure's host services
  "169.254.0.0/16",
  "172.16.0.0/12",
  "192.0.0.0/24",
  "192.168.0.0/16",
  "224.0.0.0/3",
  "2001::/32", // Teredo and 6to4 wrap an IPv4 address
  "2002::/16",
];
const GLOBAL_IPV6 = "2000::/3";
const NAT64 = "64:ff9b::/96";

/** Whether an address leads to the internet, and not to this machine or a network behind it. */
export function isPublic(text: string, own: string[]): boolean {
  const address = parse(text);
  if (address.kind() === "ipv6" && !within(address, GLOBAL_IPV6)) return false;
  return ![...INTERNAL, ...own].some((range) => within(address, range));
}

/** Whether an admin's entry names this destination. It is a host, address or range, with or without `:port`. */
export function isListed(entry: string, host: string, address: string, port: number): boolean {
  return (split(entry).port ?? port) === port && namesPlace(entry, host, address);
}

/** The same, whatever the port. */
export function namesPlace(entry: string, host: string, address: string): boolean {
  const { place } = split(entry);
  return ipaddr.isValid(place) || ipaddr.isValidCIDR(place) ? within(parse(address), place) : matchesHost(place, host);
}

function split(entry: string): { place: string; port?: number } {
  const [, bracketed, plain, port] = /^(?:\[(.+)\]|([^:]+)):(\d+)$/.exec(entry) ?? [];
  return { place: bracketed ?? plain ?? entry, port: port ? Number(port) : undefined };
}

/** An IPv4 address that is written as IPv6 is judged as the IPv4 address. */
function parse(text: string): Address {
  const address = ipaddr.process(text);
  return within(address, NAT64) ? ipaddr.fromByteArray(address.toByteArray().slice(12)) : address;
}

function within(address: Address, range: string): boolean {
  const [network, bits] = range.includes("/") ? ipaddr.parseCIDR(range) : [ipaddr.process(range), undefined];
  return address.kind() === network.kind() && address.match(network, bits ?? network.toByteArray().length * 8);
}
