import type { Core } from "../../../core/core.ts";
import { adoptRepository } from "../../../core/tasks/repositories.ts";

export async function adoptAppRepositories(core: Core): Promise<void> {
  const known = new Set((await core.db.repository.findMany({ where: { kind: "github" } })).map(({ name }) => name));
  for (const repository of await core.github.appRepositories()) {
    if (!known.has(repository.full_name)) await adoptRepository(core.db, repository);
  }
}

/** The secrets with which deliveries may be signed. With none, no webhook is set up and Drydock has to poll. */
export async function webhookSecrets({ config, connections }: Core): Promise<string[]> {
  return [config.githubWebhookSecret, (await connections.githubApp())?.webhook_secret].filter(
    (secret) => typeof secret === "string",
  );
}
