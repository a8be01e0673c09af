import { Connections, GitHubConnection, ModelConnection } from "../connections.ts";
import type { Operation } from "./operation.ts";

export const modelsApi = {
  getConnections: {
    method: "GET",
    path: "/api/v1/connections",
    summary: "See which model and GitHub access are set. Keys are never returned.",
    response: Connections,
  },
  connectModel: {
    method: "PUT",
    path: "/api/v1/connections/model",
    summary: "Try a model and its key with one short call, then save them.",
    body: ModelConnection,
    response: Connections,
  },
  connectGitHub: {
    method: "PUT",
    path: "/api/v1/connections/github",
    summary: "Try a GitHub token, then save it.",
    body: GitHubConnection,
    response: Connections,
  },
} as const satisfies Record<string, Operation>;
