// Where a request comes from, and whom it is meant for.
import { isIP } from "node:net";
import type { FastifyRequest, FastifyServerOptions } from "fastify";
import ipaddr from "ipaddr.js";
import type { Config } from "../../core/config.ts";
import { Failure } from "../../core/failure.ts";

const PRIVATE_RANGES = ["loopback", "private", "uniqueLocal", "carrierGradeNat"];

export function isBehindTls({ publicUrl }: Config): boolean {
  return publicUrl?.startsWith("https:") ?? false;
}

/** Drydock speaks no TLS, so an https address means a proxy. Unless told more, it believes only that nearest one. */
export function trustedProxies(config: Config): FastifyServerOptions["trustProxy"] {
  const isNearestProxy = (address: string, hop: number): boolean =>
    hop === 0 && ipaddr.isValid(address) && PRIVATE_RANGES.includes(ipaddr.process(address).range());
  return config.trustedProxies ?? (isBehindTls(config) && isNearestProxy);
}

/** A page that rebinds its own name to this address still sends that name. It can forge `X-Forwarded-Host`. */
export function requireOwnName({ host, publicUrl }: Config, { headers }: FastifyRequest): void {
  const name = URL.parse(`http://${headers.host}`)?.hostname.replace(/^\[|\]$/g, "") ?? "";
  if (isIP(name) || [host, "localhost", publicUrl && new URL(publicUrl).hostname].includes(name)) return;
  throw new Failure(
    "forbidden",
    `Drydock does not answer to the name ${name}. Put its address in DRYDOCK_PUBLIC_URL, and have a proxy pass Host on.`,
  );
}

/** Another port of the same host is another site too, although a SameSite cookie is sent from there. */
export function requireSameSite({ publicUrl }: Config, { headers }: FastifyRequest): void {
  const { origin, host, "sec-fetch-site": site } = headers;
  const isForeign = origin
    ? origin !== (publicUrl && new URL(publicUrl).origin) && URL.parse(origin)?.host !== host
    : site === "cross-site" || site === "same-site";
  if (isForeign) throw new Failure("forbidden", "Pages of other sites cannot call Drydock.");
}

/** Not every proxy says that it took the request over TLS, and the cookies must be marked as secure all the same. */
export function noteTls({ headers }: FastifyRequest): void {
  if (headers.origin?.startsWith("https:")) headers["x-forwarded-proto"] = "https";
}

/** The address at which the browser has the dashboard open. */
export function originOf({ publicUrl }: Config, { headers, protocol, host }: FastifyRequest): string {
  return headers.origin ?? publicUrl ?? `${protocol}://${host}`;
}
