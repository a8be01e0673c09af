import { isIP } from "node:net";
import type { FastifyInstance, FastifyRequest } from "fastify";
import type { Config } from "../../core/config.ts";
import { Failure } from "../../core/failure.ts";
import type { Actor } from "../../core/tasks/repositories.ts";
import type { Identity } from "./identity.ts";

/**
 * - `open`: anyone, under any host name.
 * - `page`: the dashboard's files, which hold no data.
 * - `user` and `admin`: a token or a signed-in browser. A route that says nothing is for users.
 */
export type Access = "open" | "page" | "user" | "admin";

declare module "fastify" {
  interface FastifyContextConfig {
    access?: Access;
  }
  interface FastifyRequest {
    actor: Actor;
  }
}

/** Cookies are shared by all ports of a host, so the name keeps installs apart. */
export function sessionCookie(request: FastifyRequest): string {
  return `drydock_session_${request.port ?? ""}`;
}

export function guard(app: FastifyInstance, config: Config, identity: Identity): void {
  const publicUrl = config.publicUrl ? new URL(config.publicUrl) : undefined;
  app.decorateRequest("actor");

  app.addHook("onRequest", async (request) => {
    const access = request.is404 ? "page" : (request.routeOptions.config.access ?? "user");
    if (access === "open") return;

    // A page that rebinds its own name to this address still sends that name.
    const name = request.hostname.toLowerCase().replace(/^\[|\]$/g, "");
    if (!isIP(name) && ![config.host, "localhost", publicUrl?.hostname].includes(name)) {
      throw new Failure(
        "forbidden",
        `Drydock does not answer to the name ${name}. Put its address in DRYDOCK_PUBLIC_URL.`,
      );
    }
    if (access === "page") return;
    if (comesFromAnotherSite(request, publicUrl))
      throw new Failure("forbidden", "Pages of other sites cannot call Drydock.");

    const actor = await identify(request, identity);
    if (!actor) throw new Failure("unauthorized", "Sign in, or send a valid token as Authorization: Bearer <token>.");
    if (access === "admin" && actor.role !== "admin") throw new Failure("forbidden", "Only an admin can do that.");
    request.actor = actor;
  });
}

/** Another port of the same host counts too, although a SameSite cookie is sent from there. */
function comesFromAnotherSite({ headers, host }: FastifyRequest, publicUrl: URL | undefined): boolean {
  if (headers.origin) return headers.origin !== publicUrl?.origin && URL.parse(headers.origin)?.host !== host;
  return headers["sec-fetch-site"] === "cross-site" || headers["sec-fetch-site"] === "same-site";
}

async function identify(request: FastifyRequest, identity: Identity): Promise<Actor | undefined> {
  const { authorization } = request.headers;
  if (authorization) return identity.ofToken(/^bearer +(\S+)$/i.exec(authorization)?.[1] ?? "");
  const secret = request.cookies[sessionCookie(request)];
  return secret ? identity.ofSession(secret) : undefined;
}
