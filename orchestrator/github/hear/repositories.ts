import type { Core } from "../../../core/core.ts";
import type { Row } from "../../../core/database/client.ts";

/** Rows for repositories that GitHub has named. An admin chose them there, by installing the App or a webhook. */
export async function adoptRepositories(
  { db }: Core,
  named: { name: string; cloneUrl: string }[],
): Promise<Row.Repository[]> {
  const data = named.map((repository) => ({ ...repository, kind: "github" as const, watchedSince: new Date() }));
  await db.repository.createMany({ data, skipDuplicates: true });
  return db.repository.findMany({ where: { name: { in: named.map(({ name }) => name) }, kind: "github" } });
}

export async function adoptAppRepositories(core: Core): Promise<void> {
  await adoptRepositories(core, await core.github.appRepositories());
}

/** The secrets with which deliveries may be signed. With none, no webhook is set up and Drydock has to poll. */
export async function webhookSecrets({ config, connections }: Core): Promise<string[]> {
  return [config.githubWebhookSecret, (await connections.githubApp())?.webhook_secret].filter(
    (secret) => typeof secret === "string",
  );
}
