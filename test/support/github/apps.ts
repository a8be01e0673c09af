// An app's installations, and the tokens that it gets for them.
import { randomBytes } from "node:crypto";
import { z } from "zod";
import { grants, signedIn } from "./access.ts";
import { byId, created, found, parse, type Routes, refusal } from "./http.ts";
import type { Hub } from "./hub.ts";
import { appOf } from "./jwt.ts";
import { paged } from "./lists.ts";
import type { App, Installation, Repository } from "./records.ts";

const TOKEN_MS = 3_600_000;

const Narrowing = z.object({
  repositories: z.array(z.string()).max(500).default([]),
  repository_ids: z.array(z.int()).max(500).default([]),
  permissions: z.record(z.string(), z.enum(["read", "write"])).optional(),
});

export const appRoutes: Routes = {
  "GET /app": (call) => appInfo(call.hub, appOf(call)),

  "GET /app/installations": (call) => {
    const app = appOf(call);
    const installations = app.installations.map((installation) => installationInfo(call.hub, app, installation));
    return paged(call, installations);
  },

  "GET /app/installations/{id}": (call) =>
    installationInfo(call.hub, appOf(call), byId(call, appOf(call).installations)),

  "GET /repos/{owner}/{repo}/installation": (call) => {
    const app = appOf(call);
    const repo = found(call.hub.repository(`${call.params.owner}/${call.params.repo}`));
    return installationInfo(call.hub, app, found(app.installations.find((each) => each.repositories.includes(repo))));
  },

  "POST /app/installations/{id}/access_tokens": (call) => {
    const { hub } = call;
    const app = appOf(call);
    const { permissions, repositories } = narrow(app, byId(call, app.installations), parse(Narrowing, call.body));
    // The newer, long form, which a pattern for 40 characters does not catch.
    const token = `ghs_${app.id}_${[24, 96, 64].map((size) => randomBytes(size).toString("base64url")).join(".")}`;
    const expiresAt = hub.now() + TOKEN_MS;
    hub.tokens.set(token, { user: app.bot, permissions, grant: { repositories, expiresAt } });
    return created({
      token,
      expires_at: hub.timestamp(expiresAt),
      permissions,
      repository_selection: "selected",
      repositories: repositories.map(({ info }) => info),
    });
  },

  "GET /installation/repositories": (call) => {
    const { grant } = signedIn(call);
    if (!grant) throw refusal(403, "You must authenticate with an installation access token.");
    const repositories = grant.repositories.map(({ info }) => info);
    return paged(call, repositories, "repositories");
  },
};

/** Gives `app` a repository, in the one installation that the repository's owner has. */
export function install(hub: Hub, app: App, repo: Repository): Installation {
  const { owner: account } = repo.info;
  const earlier = app.installations.find((each) => each.account === account);
  const installation = earlier ?? { ...hub.node("IN"), account, repositories: [] };
  if (!earlier) app.installations.push(installation);
  installation.repositories.push(repo);

  const common = { installation: installationInfo(hub, app, installation), sender: hub.user("maintainer") };
  const added = { action: "added", repositories_added: [repo.info], repositories_removed: [] };
  if (earlier) hub.webhooks.sendToApp(app, "installation_repositories", { ...common, ...added });
  else hub.webhooks.sendToApp(app, "installation", { ...common, action: "created", repositories: [repo.info] });
  return installation;
}

export function appInfo(hub: Hub, { id, node_id, slug, name, owner, client_id, permissions, events }: App) {
  return { id, node_id, slug, name, owner, client_id, permissions, events, html_url: `${hub.url}/apps/${slug}` };
}

function installationInfo(hub: Hub, app: App, { id, account }: Installation) {
  return {
    id,
    account,
    app_id: app.id,
    app_slug: app.slug,
    target_id: account.id,
    target_type: account.type,
    repository_selection: "selected",
    permissions: app.permissions,
    events: app.events,
    suspended_at: null,
    html_url: `${hub.url}/settings/installations/${id}`,
  };
}

/** Repositories go by their bare names: "widgets", not "acme/widgets". */
function narrow(app: App, installation: Installation, wanted: z.infer<typeof Narrowing>) {
  if (Object.entries(wanted.permissions ?? {}).some(([scope, level]) => !grants(app.permissions, level, scope))) {
    throw refusal(422, "The permissions requested are not granted to this installation.");
  }
  const named = [...wanted.repositories.map((name) => name.toLowerCase()), ...wanted.repository_ids].map((key) => {
    const repo = installation.repositories.find(({ info }) => key === info.id || key === info.name.toLowerCase());
    if (repo) return repo;
    throw refusal(
      422,
      "There is at least one repository that does not exist or is not accessible to the parent installation.",
    );
  });
  return {
    permissions: { ...(wanted.permissions ?? app.permissions), metadata: "read" as const },
    repositories: named.length > 0 ? named : installation.repositories,
  };
}
