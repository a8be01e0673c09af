import { z } from "zod";
import { Connections, GitHubConnection, ModelName } from "../connections.ts";
import {
  KeyCheck,
  ListedModel,
  MAX_KEYS,
  MAX_MODELS,
  ModelConnection,
  ModelPreferences,
  ModelSettings,
} from "../models.ts";
import { UsageQuery, UsageReport } from "../usage.ts";
import type { Operation } from "./operation.ts";

const Named = z.strictObject({ model: ModelName });

export const modelsApi = {
  getConnections: {
    method: "GET",
    path: "/api/v1/connections",
    summary: "See which model and GitHub access are set. Keys are never returned.",
    response: Connections,
  },
  connectGitHub: {
    method: "PUT",
    path: "/api/v1/connections/github",
    summary: "Try a GitHub token, then save it.",
    body: GitHubConnection,
    response: Connections,
  },
  listModels: {
    method: "GET",
    path: "/api/v1/models",
    summary: "List the models that are set up. The first is the default.",
    response: z.object({ items: z.array(ListedModel) }),
  },
  getModelSettings: {
    method: "GET",
    path: "/api/v1/models/settings",
    summary: "See how the models are set up. Keys are never returned.",
    response: ModelSettings,
  },
  connectModel: {
    method: "PUT",
    path: "/api/v1/models",
    summary: "Try a model with one short call on each new key, then save it.",
    body: ModelConnection.extend({
      replaces: ModelName.optional().describe("The saved model whose place it takes. Without it, the model is added."),
      keepKeys: z.array(z.int().min(0)).max(MAX_KEYS).optional().describe("Which of that one's keys stay, from 0."),
    }),
    response: ModelSettings,
  },
  removeModel: {
    method: "DELETE",
    path: "/api/v1/models",
    summary: "Remove a saved model.",
    query: Named,
    response: ModelSettings,
  },
  orderModels: {
    method: "PUT",
    path: "/api/v1/models/order",
    summary: "Put the saved models in this order. Those that are not named go last.",
    body: z.strictObject({ models: z.array(ModelName).max(MAX_MODELS) }),
    response: ModelSettings,
  },
  checkModel: {
    method: "POST",
    path: "/api/v1/models/check",
    summary: "Make one short call on each key of a model.",
    body: Named,
    response: z.object({ items: z.array(KeyCheck) }),
  },
  setModelPreferences: {
    method: "PUT",
    path: "/api/v1/models/preferences",
    summary: "Set the model for subagents, or the cost budget.",
    body: ModelPreferences.partial(),
    response: ModelSettings,
  },
  getUsage: {
    method: "GET",
    path: "/api/v1/usage",
    summary: "Tasks, merges, start times, tokens and cost by day, in the repositories that you may see.",
    query: UsageQuery,
    response: UsageReport,
  },
} as const satisfies Record<string, Operation>;
