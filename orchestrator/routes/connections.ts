import type { FastifyInstance } from "fastify";
import type { Core } from "../../core/core.ts";
import { checkGitHubToken } from "../../core/github/client.ts";
import { checkRoutes } from "../../core/models/check.ts";
import { routesTo } from "../../core/models/routes.ts";
import * as settings from "../../core/models/settings.ts";
import { reportUsage } from "../../core/models/usage-report.ts";
import { visibleRepositories } from "../../core/people/access.ts";
import { findRepository } from "../../core/tasks/repositories.ts";
import { route } from "./route.ts";

export function connectionRoutes(app: FastifyInstance, core: Core): void {
  const { config, connections, db } = core;
  const described = () => settings.describeModels(core);

  route(app, "getConnections", "user", () => connections.describe());

  route(app, "connectGitHub", "admin", async ({ body }) => {
    if (config.githubToken) throw settings.setByEnvironment("The GitHub token");
    await checkGitHubToken(config.githubApiUrl, body.token);
    await connections.save("github", body);
    return connections.describe();
  });

  route(app, "listModels", "user", async () => {
    const lineup = await connections.models();
    return { items: await Promise.all(lineup.all.map((entry) => settings.listModel(lineup, entry))) };
  });

  route(app, "getModelSettings", "admin", described);
  route(app, "connectModel", "admin", ({ body }) => settings.connectModel(core, body).then(described));
  route(app, "removeModel", "admin", ({ query }) => settings.removeModel(core, query.model).then(described));
  route(app, "orderModels", "admin", ({ body }) => settings.orderModels(core, body.models).then(described));
  route(app, "setModelPreferences", "admin", ({ body }) => settings.setPreferences(core, body).then(described));
  route(app, "checkModel", "admin", async ({ body }) => ({
    items: await checkRoutes(routesTo(await connections.requireModel(body.model))),
  }));

  route(app, "getUsage", "user", async ({ actor, query: { days, repo } }) => {
    const ids = repo ? [(await findRepository(core, actor, repo, "read")).id] : await visibleRepositories(core, actor);
    return reportUsage(db, days, ids);
  });
}
