// The chats and webhooks that admins add. Their addresses are sealed, and never shown again.
import type { Core } from "../../core/core.ts";
import type { Row } from "../../core/database/client.ts";
import { Failure } from "../../core/failure.ts";
import { repositoryNames } from "../../core/names.ts";
import type { Actor } from "../../core/people/actor.ts";
import { findRepository } from "../../core/tasks/repositories.ts";
import {
  type Destination,
  type DestinationAccess,
  type DestinationChange,
  NotifiedStatus,
  QuietHours,
} from "../../protocol/api/notifications.ts";
import { newSigningSecret } from "./webhook.ts";

const MAX_DESTINATIONS = 50;

export function quietHoursOf({ quietJson }: Row.Destination): QuietHours | null {
  return quietJson ? QuietHours.parse(JSON.parse(quietJson)) : null;
}

export async function listDestinations(core: Core): Promise<Destination[]> {
  const rows = await core.db.destination.findMany({ orderBy: { name: "asc" } });
  return Promise.all(rows.map((row) => describe(core, row)));
}

export async function findDestination({ db }: Core, id: string): Promise<Row.Destination> {
  const row = await db.destination.findUnique({ where: { id } });
  if (!row) throw new Failure("not_found", "There is no such destination.");
  return row;
}

/** Adds one, unless `id` says which to change. */
export async function saveDestination(
  core: Core,
  { actor, site }: { actor: Actor; site: string },
  { name, access, statuses, repos, quietHours }: DestinationChange,
  id?: string,
): Promise<Destination> {
  const { db } = core;
  const known = id ? await findDestination(core, id) : undefined;
  const others = await db.destination.findMany({ where: { id: { not: id } }, select: { name: true } });
  if (others.some((other) => other.name === name)) throw new Failure("conflict", `The name ${name} is taken.`);
  if (others.length >= MAX_DESTINATIONS) {
    throw new Failure("conflict", `There are ${MAX_DESTINATIONS} destinations already. Remove one first.`);
  }
  const repositories = await Promise.all(repos.map((repo) => findRepository(core, actor, repo, "read")));
  const signingSecret = access?.service === "webhook" ? newSigningSecret() : undefined;
  const reach = access && reachOf(core, access, signingSecret);
  const data = {
    name,
    site,
    statuses,
    repositoryIds: [...new Set(repositories.map((repository) => repository.id))],
    quietJson: quietHours && JSON.stringify(quietHours),
    dueAt: new Date(),
  };
  if (known) {
    const row = await db.destination.update({ where: { id }, data: { ...data, ...reach } });
    await dropUnwanted(core, row);
    return { ...(await describe(core, row)), signingSecret };
  }
  if (!reach) throw new Failure("bad_request", "A new destination needs `access`, with its URL.");
  return { ...(await describe(core, await db.destination.create({ data: { ...data, ...reach } }))), signingSecret };
}

export async function describe({ db }: Core, row: Row.Destination): Promise<Destination> {
  const { id, name, service, host, lastTriedAt, lastError } = row;
  return {
    id,
    name,
    service,
    host,
    statuses: NotifiedStatus.options.filter((status) => row.statuses.includes(status)),
    repos: [...(await repositoryNames(db, row.repositoryIds)).values()].sort(),
    quietHours: quietHoursOf(row),
    pending: await db.notification.count({ where: { destinationId: id } }),
    lastDelivery: lastTriedAt && { at: lastTriedAt.toISOString(), error: lastError },
  };
}

function reachOf({ vault }: Core, { service, url, secret }: DestinationAccess, signingSecret?: string) {
  if (secret && service !== "feishu") throw new Failure("bad_request", "Only Feishu takes a secret of yours.");
  const sealedAccess = vault.seal(JSON.stringify({ url, secret: secret ?? signingSecret }));
  return { service, host: new URL(url).host, sealedAccess, failures: 0, lastTriedAt: null, lastError: null };
}

/** What was held for it, but is no longer for its eyes. */
async function dropUnwanted({ db }: Core, { id, statuses, repositoryIds }: Row.Destination): Promise<void> {
  const wanted = { status: { in: statuses }, repositoryId: repositoryIds.length ? { in: repositoryIds } : undefined };
  await db.notification.deleteMany({ where: { destinationId: id, NOT: wanted } });
}
