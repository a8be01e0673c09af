import { automationsApi } from "./api/automations.ts";
import { knowledgeApi } from "./api/knowledge.ts";
import { listingApi } from "./api/listing.ts";
import { modelsApi } from "./api/models.ts";
import { notificationsApi } from "./api/notifications.ts";
import type { Operation } from "./api/operation.ts";
import { peopleApi } from "./api/people.ts";
import { reviewApi } from "./api/review.ts";
import { tasksApi } from "./api/tasks.ts";
import { workersApi } from "./api/workers.ts";
import { environmentApi } from "./environments.ts";
import { githubApi } from "./github.ts";

export { ApiError, AttemptQuery, type Operation, TaskParams } from "./api/operation.ts";
export { DiffQuery, type Download, downloads } from "./api/review.ts";

/** The JSON calls. The server's routes, the OpenAPI document and the client all come from this table. */
export const api = {
  ...tasksApi,
  ...listingApi,
  ...reviewApi,
  ...modelsApi,
  ...peopleApi,
  ...knowledgeApi,
  ...workersApi,
  ...automationsApi,
  ...notificationsApi,
  ...githubApi,
  ...environmentApi,
} as const satisfies Record<string, Operation>;

export type Api = typeof api;

/** A WebSocket on which each message is a `Task` that has just changed. */
export const LIVE_PATH = "/api/v1/live";
