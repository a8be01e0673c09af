import type { FastifyInstance } from "fastify";
import { sessionCookie } from "../access/guard.ts";
import { type Identity, SESSION_SECONDS } from "../access/identity.ts";
import { route } from "./route.ts";

export function sessionRoutes(app: FastifyInstance, identity: Identity): void {
  route(app, "signIn", "reader", async (request, reply) => {
    reply.setCookie(sessionCookie(request), await identity.startSession(request.actor), {
      path: "/",
      httpOnly: true,
      sameSite: "strict",
      secure: request.headers.origin?.startsWith("https:"),
      maxAge: SESSION_SECONDS,
    });
    return {};
  });

  route(app, "getMe", "user", async ({ actor }) => actor);

  route(app, "signOut", "reader", async (request, reply) => {
    await identity.endSession(request.cookies[sessionCookie(request)] ?? "");
    reply.clearCookie(sessionCookie(request), { path: "/" });
    return {};
  });
}
