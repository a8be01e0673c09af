// What is kept for a repository outside it: settings and secrets.
import { type Document, isMap, isScalar, parseDocument } from "yaml";
import type { SavedEnvironment } from "../../protocol/environments.ts";
import { type RepoSettings, rulesOf } from "../../protocol/repo-settings.ts";
import type { Core } from "../core.ts";
import { Failure } from "../failure.ts";
import { matchesAny, notPermitted } from "./hosts.ts";
import { parseSettings } from "./settings-file.ts";

const MAX_SECRETS = 100;

export function parseSaved(text: string | null): RepoSettings {
  return text ? parseSettings("The saved settings", Buffer.from(text)) : {};
}

/** Variables, checks, rules and hosts add to those of the file. Any other setting replaces the file's. */
export function layOver(file: RepoSettings, saved: RepoSettings): RepoSettings {
  return {
    ...file,
    ...saved,
    ...rulesOf(file, saved),
    env: { ...file.env, ...saved.env },
    checks: { ...file.checks, ...saved.checks },
    network: { allow: [file, saved].flatMap(({ network }) => network?.allow ?? []) },
  };
}

export async function readSaved({ db }: Core, id: string): Promise<SavedEnvironment> {
  const { settings, secrets } = await db.repository.findUniqueOrThrow({
    where: { id },
    include: { secrets: { orderBy: { name: "asc" } } },
  });
  return {
    settings: settings ?? "",
    secrets: secrets.map(({ name, updatedAt }) => ({ name, updatedAt: updatedAt.toISOString() })),
  };
}

export async function saveSettings({ db }: Core, id: string, text: string): Promise<void> {
  parseSaved(text);
  await db.repository.update({ where: { id }, data: { settings: text.trim() ? text : null } });
}

export async function allowHost({ db, config }: Core, id: string, host: string): Promise<void> {
  if (!matchesAny(config.networkPermit, host)) throw new Failure("forbidden", notPermitted(host));
  // Again if someone else saved meanwhile, so that neither change is lost.
  for (let saved = 0; !saved; ) {
    const { settings } = await db.repository.findUniqueOrThrow({ where: { id } });
    const changed = withHost(settings ?? "", host);
    parseSaved(changed);
    ({ count: saved } = await db.repository.updateMany({ where: { id, settings }, data: { settings: changed } }));
  }
}

/** Edits the document in place, so that comments stay. */
export function withHost(text: string, host: string): string {
  const allow = parseSaved(text).network?.allow ?? [];
  if (allow.includes(host)) return text;
  const document: Document = parseDocument(text, { schema: "failsafe" });
  if (!isMap(document.contents)) document.contents = document.createNode({});
  const keys = (isMap(document.contents) ? document.contents.items : []).map(({ key }) => key);
  const key = keys.find((key) => isScalar(key) && String(key.value).toLowerCase() === "network");
  document.set(key ?? "network", { allow: [...allow, host] });
  return document.toString({ lineWidth: 0 });
}

export async function setSecret({ db, vault }: Core, repositoryId: string, name: string, value: string): Promise<void> {
  if ((await db.secret.count({ where: { repositoryId, name: { not: name } } })) >= MAX_SECRETS)
    throw new Failure("conflict", `A repository can have ${MAX_SECRETS} secrets. Delete one first.`);
  const sealed = vault.seal(value);
  await db.secret.upsert({
    where: { repositoryId_name: { repositoryId, name } },
    create: { repositoryId, name, sealed },
    update: { sealed },
  });
}

export async function deleteSecret({ db }: Core, repositoryId: string, name: string): Promise<void> {
  const { count } = await db.secret.deleteMany({ where: { repositoryId, name } });
  if (!count) throw new Failure("not_found", `The repository has no secret ${name}.`);
}
