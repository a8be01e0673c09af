// How a GitHub App is made: a browser posts a manifest, comes back with a code, and the code fetches the keys.
import { generateKeyPairSync, randomBytes } from "node:crypto";
import { z } from "zod";
import { appInfo } from "./apps.ts";
import { type Call, created, notFound, parse, Reply, type Routes, redirect } from "./http.ts";
import type { App } from "./records.ts";
import { isLoopback } from "./webhooks.ts";

const CODE_MS = 3_600_000;

const Manifest = z.object({
  name: z.string().max(34).default("Unnamed app"),
  url: z.url(),
  redirect_url: z.url(),
  callback_urls: z.array(z.url()).max(10).default([]),
  hook_attributes: z.object({ url: z.url(), active: z.boolean().default(true) }).optional(),
  default_permissions: z.record(z.string(), z.enum(["read", "write"])).default({}),
  default_events: z.array(z.string()).default([]),
});

const Form = z.object({ manifest: z.string() });

/** The permission that each event needs. `installation` is not here: every app gets it, and none may ask. */
const EVENT_SCOPES: Record<string, string> = {
  issues: "issues",
  issue_comment: "issues",
  pull_request: "pull_requests",
  pull_request_review: "pull_requests",
  pull_request_review_comment: "pull_requests",
  push: "contents",
  check_run: "checks",
  check_suite: "checks",
  status: "statuses",
  workflow_run: "actions",
};

export const manifestFormRoutes: Routes = {
  "POST /settings/apps/new": register,
  "POST /organizations/{organization}/settings/apps/new": register,
};

export const manifestRoutes: Routes = {
  "POST /app-manifests/{code}/conversions": ({ hub, params: { code = "" } }) => {
    const entry = hub.manifestCodes.get(code);
    hub.manifestCodes.delete(code);
    if (!entry || entry.expiresAt <= hub.now()) throw notFound();
    const { app } = entry;
    const client_secret = hub.oauthClients.get(app.client_id)?.secret;
    const secrets = { pem: app.pem, client_secret, webhook_secret: app.hook?.secret ?? null };
    return created({ ...appInfo(hub, app), ...secrets });
  },
};

/** GitHub asks the person to confirm. Here they always do. */
function register({ hub, url, params, body }: Call): Reply {
  const manifest = parse(Manifest, JSON.parse(parse(Form, body).manifest));
  const { name, hook_attributes: hook, default_permissions: permissions, default_events: events } = manifest;
  const slug = name
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^-|-$/g, "");
  const fault = hub.apps.some((app) => app.slug === slug) ? "Name has already been taken" : faultIn(manifest);
  if (fault) return new Reply(422, `Invalid GitHub App configuration: ${fault}`);

  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const app: App = {
    ...hub.node("A"),
    name,
    slug,
    owner: params.organization ? hub.user(params.organization, "Organization") : hub.user("maintainer"),
    bot: hub.user(`${slug}[bot]`),
    client_id: `Iv23${secret().slice(0, 16)}`,
    pem: privateKey.export({ type: "pkcs1", format: "pem" }).toString(),
    permissions: { ...permissions, metadata: "read" },
    events,
    hook: hook?.active ? { url: hook.url, secret: secret() } : undefined,
    installations: [],
  };
  const code = secret();
  hub.apps.push(app);
  hub.oauthClients.set(app.client_id, { secret: secret(), callbacks: manifest.callback_urls });
  hub.manifestCodes.set(code, { app, expiresAt: hub.now() + CODE_MS });

  const back = new URL(manifest.redirect_url);
  const state = url.searchParams.get("state");
  back.searchParams.set("code", code);
  if (state) back.searchParams.set("state", state);
  return redirect(back.href);
}

function faultIn({ hook_attributes: hook, default_events, default_permissions }: z.infer<typeof Manifest>) {
  if (hook && isLoopback(hook.url)) {
    return `Hook url is not supported because it isn't reachable over the public Internet (${new URL(hook.url).hostname})`;
  }
  const unsupported = default_events.filter((event) => !default_permissions[EVENT_SCOPES[event] ?? ""]);
  return unsupported.length > 0 && `Default events are not supported by permissions: ${unsupported.join(", ")}`;
}

function secret(): string {
  return randomBytes(20).toString("hex");
}
