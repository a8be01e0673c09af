import type { FastifyInstance } from "fastify";
import type { Core } from "../../core/core.ts";
import { Failure } from "../../core/failure.ts";
import { audit } from "../../core/people/audit.ts";
import { admit } from "../../core/people/roster.ts";
import { createToken, listTokens, revokeToken } from "../../core/people/tokens.ts";
import { finishFlow, oauthClient, requireWholeClient, startFlow } from "../access/github-sign-in.ts";
import { bearerOf, hasAdminToken } from "../access/identity.ts";
import { startSession } from "../access/sessions.ts";
import { route } from "./route.ts";

/** Each person's own way in. A personal token makes neither sessions nor tokens, which would outlive its revoking. */
export function sessionRoutes(app: FastifyInstance, core: Core): void {
  const { db } = core;
  requireWholeClient(core.config);

  route(app, "getMe", "user", async ({ actor }) => actor);
  route(app, "getSignInOptions", "visitor", async () => ({ github: Boolean(await oauthClient(core)) }));

  route(app, "signIn", "reader", async (request) => {
    if (!hasAdminToken(request.actor))
      throw new Failure("forbidden", "A personal token is for the API. Sign in with GitHub, or with the admin token.");
    await startSession(request, request.actor.id);
    return {};
  });

  route(app, "startGitHubSignIn", "visitor", async (request, reply) => ({
    url: await startFlow(core, request, reply),
  }));
  route(app, "signInWithGitHub", "visitor", async (request, reply) => {
    const { githubId, login } = await finishFlow(core, request, reply, request.body);
    const user = await admit(db, githubId, login);
    const deed = { action: "signInWithGitHub", target: `account ${githubId}`, refused: !user };
    await audit(core, { id: user?.id, login, via: "dashboard", address: request.ip }, deed);
    if (!user) throw new Failure("forbidden", `${login} may not sign in here. Ask an admin to add you in Settings.`);
    await startSession(request, user.id);
    return {};
  });

  route(app, "signOut", "reader", async (request) => {
    await request.session.destroy();
    return {};
  });

  route(app, "listTokens", "user", async ({ actor }) => ({ items: await listTokens(db, actor) }));
  route(app, "createToken", "reader", (request) => {
    if (bearerOf(request) !== undefined && !hasAdminToken(request.actor))
      throw new Failure("forbidden", "A personal token cannot make another. Use the dashboard's Settings.");
    return createToken(db, request.actor, request.body);
  });
  route(app, "revokeToken", "reader", async (request) => {
    const token = await revokeToken(db, request.actor, request.params.id);
    request.subject = `${token.owner}'s ${token.name}`;
    return token;
  });
}
