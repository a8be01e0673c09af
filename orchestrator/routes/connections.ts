import type { FastifyInstance } from "fastify";
import type { Core } from "../../core/core.ts";
import { Failure } from "../../core/failure.ts";
import { checkGitHubToken } from "../../core/github/client.ts";
import { checkModel } from "../../core/models/check.ts";
import { route } from "./route.ts";

export function connectionRoutes(app: FastifyInstance, { config, connections }: Core): void {
  const setByEnvironment = (what: string): Failure =>
    new Failure("conflict", `The ${what} is set by the server's environment. Change it there, and restart.`);

  route(app, "getConnections", "user", () => connections.describe());

  route(app, "connectModel", "admin", async ({ body }) => {
    if (config.model) throw setByEnvironment("model");
    await checkModel(body);
    await connections.save("model", body);
    return connections.describe();
  });

  route(app, "connectGitHub", "admin", async ({ body }) => {
    if (config.githubToken) throw setByEnvironment("GitHub token");
    await checkGitHubToken(config.githubApiUrl, body.token);
    await connections.save("github", body);
    return connections.describe();
  });
}
