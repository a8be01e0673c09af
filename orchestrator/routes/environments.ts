import type { FastifyInstance } from "fastify";
import type { Core } from "../../core/core.ts";
import { allowHost, deleteSecret, readSaved, saveSettings, setSecret } from "../../core/environments/saved.ts";
import type { Actor } from "../../core/people/actor.ts";
import { useRepository } from "../../core/tasks/repositories.ts";
import type { SavedEnvironment } from "../../protocol/environments.ts";
import { route } from "./route.ts";

export function environmentRoutes(app: FastifyInstance, core: Core): void {
  /** Each call answers with all that is saved for the repository afterwards. */
  async function environment(
    { actor, query }: { actor: Actor; query: { repo: string } },
    change?: (repositoryId: string) => Promise<void>,
  ): Promise<SavedEnvironment> {
    const { id } = await useRepository(core, actor, query.repo);
    await change?.(id);
    return readSaved(core, id);
  }

  // Whoever can change set-up can read its secrets, so all of it is for admins.
  route(app, "getEnvironment", "admin", (request) => environment(request));
  route(app, "saveSettings", "admin", (request) =>
    environment(request, (id) => saveSettings(core, id, request.body.settings)),
  );
  route(app, "allowHost", "admin", (request) => environment(request, (id) => allowHost(core, id, request.body.host)));
  route(app, "setSecret", "admin", (request) =>
    environment(request, (id) => setSecret(core, id, request.params.name, request.body.value)),
  );
  route(app, "deleteSecret", "admin", (request) =>
    environment(request, (id) => deleteSecret(core, id, request.params.name)),
  );
}
