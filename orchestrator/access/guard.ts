import { isIP } from "node:net";
import type { FastifyInstance, FastifyRequest } from "fastify";
import type { Core } from "../../core/core.ts";
import { Failure } from "../../core/failure.ts";
import type { Actor } from "../../core/people/actor.ts";
import type { Identity } from "./identity.ts";
import { checkFields, checkPath, ruleOf } from "./rules.ts";

declare module "fastify" {
  interface FastifyRequest {
    actor: Actor;
  }
}

/** Cookies are shared by all ports of a host, so the name keeps installs apart. */
export function sessionCookie(request: FastifyRequest): string {
  return `drydock_session_${request.port ?? ""}`;
}

export function guard(app: FastifyInstance, core: Core, identity: Identity): void {
  const { config } = core;
  const publicUrl = config.publicUrl ? new URL(config.publicUrl) : undefined;
  app.decorateRequest("actor");

  app.addHook("onRequest", async (request) => {
    const access = ruleOf(request);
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
    request.actor = actor;
    await checkPath(core, actor, request);
  });
  app.addHook("preHandler", async (request) => {
    if (request.actor) await checkFields(core, request.actor, request);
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
