import { createHash } from "node:crypto";
import type { ModelConnection } from "../../protocol/models.ts";
import type { Endpoint } from "./providers.ts";

/** One way to get an answer: a model with one of its keys. */
export interface Route {
  /** The same on every worker, and safe to store. */
  id: string;
  /** For people. */
  label: string;
  connection: ModelConnection;
  endpoint: Endpoint;
}

export function routesTo(connection: ModelConnection): Route[] {
  const { model, baseUrl, region, project, apiKeys } = connection;
  const keys = apiKeys?.length ? [...new Set(apiKeys)] : [undefined];
  return keys.map((apiKey, index) => {
    const endpoint = { model, baseUrl, region, project, apiKey };
    return {
      id: createHash("sha256").update(JSON.stringify(endpoint)).digest("base64url"),
      label: keys.length > 1 ? `${model} (key ${index + 1})` : model,
      connection,
      endpoint,
    };
  });
}
