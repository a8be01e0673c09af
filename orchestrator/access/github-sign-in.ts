// OAuth's authorization code flow, with PKCE. GitHub's token is used once, to ask whose it is, and is not kept.
import type { FastifyReply, FastifyRequest } from "fastify";
import type { Configuration } from "openid-client";
import { z } from "zod";
import type { Config } from "../../core/config.ts";
import type { Core } from "../../core/core.ts";
import { Failure, messageOf } from "../../core/failure.ts";
import { clientWith } from "../../core/github/client.ts";
import { explainGitHubError } from "../../core/github/errors.ts";
import { SIGN_IN_RETURN_PATH } from "../../protocol/sign-in.ts";
import { originOf } from "./site.ts";

/** Ties GitHub's answer to the browser that asked for it, on whichever orchestrator it lands. */
const FLOW_COOKIE = "drydock_sign_in";
/** As long as GitHub's code lasts. */
const FLOW_SECONDS = 600;

const Complaint = z.object({
  cause: z.object({ cause: z.object({ body: z.object({ error_description: z.string() }) }) }),
});

interface OAuthClient {
  id: string;
  secret: string;
}

export function requireWholeClient({ githubClientId, githubClientSecret }: Config): void {
  if (Boolean(githubClientId) !== Boolean(githubClientSecret))
    throw new Failure("bad_setting", "Set both DRYDOCK_GITHUB_CLIENT_ID and DRYDOCK_GITHUB_CLIENT_SECRET, or neither.");
}

/** The OAuth app in the settings, or else the GitHub App. */
export async function oauthClient({ config, connections }: Core): Promise<OAuthClient | undefined> {
  const { githubClientId: id, githubClientSecret: secret } = config;
  if (id && secret) return { id, secret };
  const app = await connections.githubApp();
  return app && { id: app.client_id, secret: app.client_secret };
}

/** Returns the address on GitHub to which the browser goes. */
export async function startFlow(core: Core, request: FastifyRequest, reply: FastifyReply): Promise<string> {
  const oauth = await import("openid-client");
  const [state, verifier] = [oauth.randomState(), oauth.randomPKCECodeVerifier()];
  const url = oauth.buildAuthorizationUrl(await configure(core), {
    redirect_uri: returnUrl(core, request).href,
    state,
    code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
    code_challenge_method: "S256",
    allow_signup: "false",
  });
  reply.setCookie(FLOW_COOKIE, `${state}.${verifier}`, {
    path: "/",
    httpOnly: true,
    sameSite: "strict",
    secure: "auto",
    maxAge: FLOW_SECONDS,
  });
  return url.href;
}

/** Returns the account that GitHub vouches for. */
export async function finishFlow(
  core: Core,
  request: FastifyRequest,
  reply: FastifyReply,
  answer: { code: string; state: string },
): Promise<{ githubId: string; login: string }> {
  const [expectedState, pkceCodeVerifier] = request.cookies[FLOW_COOKIE]?.split(".") ?? [];
  reply.clearCookie(FLOW_COOKIE, { path: "/" });
  if (!expectedState || expectedState !== answer.state)
    throw new Failure("bad_request", "That sign-in was not begun in this browser in the last ten minutes. Try again.");

  const oauth = await import("openid-client");
  const url = Object.assign(returnUrl(core, request), { search: new URLSearchParams(answer).toString() });
  const { access_token } = await oauth
    .authorizationCodeGrant(await configure(core), url, { expectedState, pkceCodeVerifier })
    .catch((error: unknown) => {
      throw new Failure("sign_in_failed", `GitHub did not confirm the sign-in: ${reasonIn(error)}`);
    });
  try {
    const { data } = await clientWith(core.github.apiUrl, access_token).request("GET /user");
    return { githubId: String(data.id), login: data.login };
  } catch (error) {
    throw explainGitHubError(error, "ask who you are");
  }
}

function returnUrl({ config }: Core, request: FastifyRequest): URL {
  return new URL(SIGN_IN_RETURN_PATH, originOf(config, request));
}

async function configure(core: Core): Promise<Configuration> {
  const [oauth, client] = await Promise.all([import("openid-client"), oauthClient(core)]);
  if (!client)
    throw new Failure("conflict", "Sign-in with GitHub is not set up. An admin can create the App in Settings.");
  const issuer = new URL("/login/oauth", core.github.webUrl).href;
  const server = { issuer, authorization_endpoint: `${issuer}/authorize`, token_endpoint: `${issuer}/access_token` };
  const configuration = new oauth.Configuration(server, client.id, client.secret);
  if (issuer.startsWith("http:")) oauth.allowInsecureRequests(configuration);
  return configuration;
}

/** GitHub answers a bad code with 200, so its words end up inside the library's complaint about that answer. */
function reasonIn(error: unknown): string {
  return Complaint.safeParse(error).data?.cause.cause.body.error_description ?? messageOf(error);
}
