import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import type { Core } from "../../core/core.ts";
import { Failure } from "../../core/failure.ts";
import type { Actor } from "../../core/people/actor.ts";
import { bearerOf, hasAdminToken, type Identity } from "./identity.ts";
import { Limits } from "./limits.ts";
import { checkFields, checkPath, isReading, ruleOf } from "./rules.ts";
import { noteTls, requireOwnName, requireSameSite } from "./site.ts";

const RECHECK_MS = 5000;

declare module "fastify" {
  interface FastifyRequest {
    actor: Actor;
  }
}

/** Holds every request to its route's rule, before the route sees it. */
export function guard(app: FastifyInstance, core: Core, identity: Identity): void {
  const { config } = core;
  const limits = new Limits(core);
  app.decorateRequest("actor");

  app.addHook("onRequest", async (request, reply) => {
    const rule = ruleOf(request);
    if (rule === "open") return;
    requireOwnName(config, request);
    if (rule === "page") return;
    requireSameSite(config, request);
    noteTls(request);
    reply.header("cache-control", "no-store");
    if (rule === "visitor") return isReading(request) ? undefined : limits.noteSignIn(request);

    const token = bearerOf(request);
    if (token !== undefined) limits.requireNoGuesser(request);
    const actor = await identity.of(request);
    if (!actor) {
      if (token !== undefined) await limits.noteWrongToken(request, token);
      throw new Failure("unauthorized", "Sign in, or send a valid token as Authorization: Bearer <token>.");
    }
    request.actor = actor;
    if (!isReading(request) || rule === "writer") await limits.noteWrite(actor);
    await checkPath(core, actor, request);
  });

  app.addHook("preHandler", async (request, reply) => {
    if (!request.actor) return;
    await checkFields(core, request.actor, request);
    if (isReading(request) && !hasAdminToken(request.actor)) keepChecking(request, reply);
  });

  /** A stream or a socket can stay open for days. It is cut off once its request would be refused. */
  function keepChecking(request: FastifyRequest, reply: FastifyReply): void {
    const line = request.ws ? request.raw.socket : reply.raw;
    const check = async (): Promise<void> => {
      const actor = await identity.of(request);
      if (actor?.role !== request.actor.role)
        throw new Failure("unauthorized", "The caller is no longer who they were.");
      await checkPath(core, actor, request);
      await checkFields(core, actor, request);
    };
    const pauseMs = Math.min(RECHECK_MS, config.accessSeconds * 1000);
    const isOpen = (): boolean => !line.destroyed && !line.writableEnded;
    const timer = setTimeout(async () => {
      if (isOpen()) await check().catch(() => isOpen() && line.destroy());
      if (isOpen()) timer.refresh();
    }, pauseMs).unref();
    reply.raw.once("finish", () => clearTimeout(timer));
  }
}
