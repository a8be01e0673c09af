import type { Core } from "../../../core/core.ts";
import { adoptRepository } from "../../../core/tasks/repositories.ts";

export async function adoptAppRepositories(core: Core): Promise<void> {
  const rows = await core.db.repository.findMany({ where: { kind: "github" } });
  const known = new Map(rows.map(({ name, githubId }) => [name, githubId]));
  for (const repository of await core.github.appRepositories()) {
    if (known.get(repository.full_name) !== String(repository.id)) await adoptRepository(core.db, repository);
  }
}

/** The secrets with which deliveries may be signed. With none, no webhook is set up and Drydock has to poll. */
export async function webhookSecrets({ config, connections }: Core): Promise<string[]> {
  return [config.githubWebhookSecret, (await connections.githubApp())?.webhook_secret].filter(
    (secret) => typeof secret === "string",
  );
}
