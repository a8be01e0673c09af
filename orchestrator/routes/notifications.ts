import type { FastifyInstance, FastifyRequest } from "fastify";
import type { Core } from "../../core/core.ts";
import { originOf } from "../access/site.ts";
import { deliverTest } from "../notifications/deliver.ts";
import { describe, findDestination, listDestinations, saveDestination } from "../notifications/destinations.ts";
import { route } from "./route.ts";

export function notificationRoutes(app: FastifyInstance, core: Core): void {
  const caller = (request: FastifyRequest) => ({ actor: request.actor, site: originOf(core.config, request) });

  route(app, "listDestinations", "admin", async () => ({ items: await listDestinations(core) }));

  route(app, "addDestination", "admin", (request) => saveDestination(core, caller(request), request.body));

  route(app, "changeDestination", "admin", (request) =>
    saveDestination(core, caller(request), request.body, request.params.id),
  );

  route(app, "removeDestination", "admin", async ({ params: { id } }) => {
    await core.db.destination.deleteMany({ where: { id } });
    return {};
  });

  route(app, "testDestination", "admin", async ({ params: { id } }) => {
    await deliverTest(core, await findDestination(core, id));
    return describe(core, await findDestination(core, id));
  });
}
