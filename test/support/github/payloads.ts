import { createRequire } from "node:module";
import type { Hub } from "./hub.ts";

export type Payload = Record<string, unknown>;

const require = createRequire(import.meta.url);

/** Parts of an example that only some deliveries have. */
const OPTIONAL = { installation: undefined, organization: undefined, changes: undefined };

/** A payload that GitHub really sent for this event and action, with `fields` laid over it. */
export function payloadFor(hub: Hub, event: string, fields: Payload): Payload {
  // Loaded late: the file has 4 MB, and most tests set no webhook.
  const definitions: { name: string; examples: Payload[] }[] = require("@octokit/webhooks-examples");
  const examples = definitions.find(({ name }) => name === event)?.examples ?? [];
  const example = examples.find(({ action }) => action === fields.action) ?? examples[0];
  // No address that is left over from the example may lead off this machine.
  const local = JSON.stringify({ ...example, ...OPTIONAL })
    .replaceAll("https://api.github.com", hub.apiUrl)
    .replace(/https?:\/\/(?!127\.0\.0\.1)[\w.-]+/g, hub.url);
  // Through JSON, so that the payload stays as it is when the records change.
  return overlay(JSON.parse(local), JSON.parse(JSON.stringify(fields))) as Payload;
}

function overlay(under: unknown, over: unknown): unknown {
  if (!isObject(under) || !isObject(over)) return over;
  return {
    ...under,
    ...Object.fromEntries(Object.entries(over).map(([key, value]) => [key, overlay(under[key], value)])),
  };
}

function isObject(value: unknown): value is Payload {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
