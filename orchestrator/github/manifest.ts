import { randomBytes } from "node:crypto";
import { sharedUrl } from "../../core/config.ts";
import { GitHubApp } from "../../core/connections.ts";
import type { Core } from "../../core/core.ts";
import { Failure } from "../../core/failure.ts";
import { PERMISSIONS } from "../../core/github/access.ts";
import { clientWith } from "../../core/github/client.ts";
import { explainGitHubError, statusOf } from "../../core/github/errors.ts";
import { APP_RETURN_PATH } from "../../protocol/github.ts";
import { SIGN_IN_RETURN_PATH } from "../../protocol/sign-in.ts";
import { WEBHOOK_EVENTS } from "./hear/webhook.ts";

const STATE_MS = 3_600_000;
const STATE_PREFIX = "github-app until ";

/** `origin` is where the admin's browser has the dashboard open. */
export function startManifestFlow(
  { config, github, vault }: Core,
  origin: string,
  organization: string | undefined,
): { action: string; manifest: string } {
  const action = new URL(`${organization ? `/organizations/${organization}` : ""}/settings/apps/new`, github.webUrl);
  // Proves, when the browser comes back, that this install sent it. Otherwise any link could slip in a stranger's App.
  action.searchParams.set(
    "state",
    Buffer.from(vault.seal(STATE_PREFIX + (Date.now() + STATE_MS)), "base64").toString("hex"),
  );
  const hook = sharedUrl(config, "/webhooks/github");
  const manifest = {
    // An App's name is unique across GitHub.
    name: `Drydock ${randomBytes(3).toString("hex")}`,
    url: sharedUrl(config, "/") ?? github.webUrl.href,
    public: false,
    redirect_url: new URL(APP_RETURN_PATH, origin).href,
    callback_urls: [
      ...new Set([origin, config.publicUrl ?? origin].map((base) => new URL(SIGN_IN_RETURN_PATH, base).href)),
    ],
    setup_url: new URL("/settings", origin).href,
    default_permissions: { metadata: "read", ...PERMISSIONS.converse, ...PERMISSIONS.publish },
    ...(hook && { hook_attributes: { url: hook }, default_events: WEBHOOK_EVENTS }),
  };
  return { action: action.href, manifest: JSON.stringify(manifest) };
}

export async function finishManifestFlow(
  { github, vault, connections }: Core,
  code: string,
  state: string,
): Promise<void> {
  const stale = new Failure(
    "bad_request",
    "That link was not made by this Drydock in the last hour, or was already used. Create the App again.",
  );
  const unsealed = await Promise.resolve(state)
    .then((hex) => vault.unseal(Buffer.from(hex, "hex").toString("base64")))
    .catch(() => "");
  if (!unsealed.startsWith(STATE_PREFIX) || Number(unsealed.slice(STATE_PREFIX.length)) < Date.now()) throw stale;
  try {
    const { data } = await clientWith(github.apiUrl, undefined).apps.createFromManifest({ code });
    await connections.save("githubApp", GitHubApp.parse(data));
  } catch (error) {
    throw statusOf(error) === 404 ? stale : explainGitHubError(error, "fetch the App's keys");
  }
}
