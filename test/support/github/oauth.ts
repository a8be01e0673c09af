// Signing in with GitHub: a browser is sent to the authorize page, comes back with a code, and the code buys a token.
import { createHash, randomBytes } from "node:crypto";
import { z } from "zod";
import { found, parse, Reply, type Routes, redirect } from "./http.ts";

const CODE_MS = 600_000;

const Authorization = z.object({
  client_id: z.string(),
  redirect_uri: z.url(),
  state: z.string(),
  code_challenge: z.string().length(43).optional(),
  code_challenge_method: z.literal("S256").optional(),
});

const Exchange = z.object({
  client_id: z.string(),
  client_secret: z.string(),
  code: z.string(),
  redirect_uri: z.string().optional(),
  code_verifier: z.string().default(""),
});

/** GitHub answers these with 200. */
const failure = (error: string, error_description: string) => ({ error, error_description });

export const oauthRoutes: Routes = {
  /** GitHub asks the person to confirm. Here whoever is in the browser always does. */
  "GET /login/oauth/authorize": ({ hub, url }) => {
    const { client_id, redirect_uri, state, code_challenge } = parse(
      Authorization,
      Object.fromEntries(url.searchParams),
    );
    if (!found(hub.oauthClients.get(client_id)).callbacks.includes(redirect_uri))
      return new Reply(400, "The redirect_uri is not associated with this application.");
    const back = new URL(redirect_uri);
    back.searchParams.set("state", state);
    if (!hub.visitor) {
      back.searchParams.set("error", "access_denied");
      return redirect(back.href);
    }
    const code = randomBytes(10).toString("hex");
    hub.oauthCodes.set(code, { client_id, redirect_uri, code_challenge, user: hub.visitor, at: hub.now() });
    back.searchParams.set("code", code);
    return redirect(back.href);
  },

  "POST /login/oauth/access_token": ({ hub, body }) => {
    const { client_id, client_secret, code, redirect_uri, code_verifier } = parse(Exchange, body);
    if (hub.oauthClients.get(client_id)?.secret !== client_secret)
      return failure("incorrect_client_credentials", "The client_id and/or client_secret passed are incorrect.");
    const grant = hub.oauthCodes.get(code);
    hub.oauthCodes.delete(code);
    const challenge = createHash("sha256").update(code_verifier).digest("base64url");
    if (
      grant?.client_id !== client_id ||
      grant.at + CODE_MS < hub.now() ||
      (grant.code_challenge ?? challenge) !== challenge
    )
      return failure("bad_verification_code", "The code passed is incorrect or expired.");
    if (redirect_uri && redirect_uri !== grant.redirect_uri)
      return failure("redirect_uri_mismatch", "The redirect_uri MUST match the registered callback URL.");
    const access_token = `ghu_${randomBytes(18).toString("hex")}`;
    hub.tokens.set(access_token, { user: grant.user, permissions: {} });
    return { access_token, token_type: "bearer", scope: "" };
  },
};
