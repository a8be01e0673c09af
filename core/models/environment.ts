import { readFileSync } from "node:fs";
import { z } from "zod";
import { type Provider, providerOf } from "../../protocol/connections.ts";
import { MAX_MODELS, ModelConnection, splitKeys } from "../../protocol/models.ts";
import { Failure, messageOf } from "../failure.ts";

export type Environment = Record<string, string | undefined>;
export type Access = Pick<ModelConnection, "apiKeys" | "baseUrl" | "region" | "project">;

/** Gives the first of these variables that is set. */
type Read = (...names: string[]) => string | undefined;

const USUAL: Partial<Record<Provider, (read: Read) => Omit<Access, "apiKeys"> & { keys?: string }>> = {
  anthropic: (read) => ({ keys: read("ANTHROPIC_API_KEY") }),
  openai: (read) => ({ keys: read("OPENAI_API_KEY") }),
  google: (read) => ({ keys: read("GOOGLE_GENERATIVE_AI_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY") }),
  bedrock: (read) => ({
    keys:
      read("AWS_BEARER_TOKEN_BEDROCK") ??
      (read("AWS_SECRET_ACCESS_KEY") &&
        ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"].map((name) => read(name)).join(":")),
    region: read("AWS_REGION", "AWS_DEFAULT_REGION"),
  }),
  azure: (read) => ({
    keys: read("AZURE_OPENAI_API_KEY", "AZURE_API_KEY"),
    baseUrl: read("AZURE_OPENAI_ENDPOINT") ?? read("AZURE_RESOURCE_NAME")?.replace(/.+/, "https://$&.openai.azure.com"),
  }),
  vertex: (read) => ({
    keys: readKeyFile(read("GOOGLE_APPLICATION_CREDENTIALS")) ?? read("GOOGLE_VERTEX_API_KEY"),
    region: read("GOOGLE_VERTEX_LOCATION", "GOOGLE_CLOUD_LOCATION"),
    project: read("GOOGLE_VERTEX_PROJECT", "GOOGLE_CLOUD_PROJECT"),
  }),
};

/** What the provider's own tools would read from the environment. */
export function usualAccess(provider: Provider, env: Environment): Access {
  const { keys, ...place } = USUAL[provider]?.(readerOf(env)) ?? {};
  return { ...place, apiKeys: keys ? splitKeys(keys) : undefined };
}

const SUFFIXES = {
  model: "",
  apiKeys: "_API_KEY",
  baseUrl: "_BASE_URL",
  region: "_REGION",
  project: "_PROJECT",
  contextTokens: "_CONTEXT_TOKENS",
  price: "_PRICE",
} as const;
type Field = keyof typeof SUFFIXES;

const Variables = ModelConnection.extend({
  contextTokens: z.coerce
    .number<string>("Expected a number.")
    .pipe(ModelConnection.shape.contextTokens.unwrap())
    .optional(),
  price: z
    .string()
    .regex(/^\d*\.?\d+(\s*,\s*\d*\.?\d+){1,2}$/, "Expected US dollars for a million tokens, as input,output: 3,15.")
    .transform((text) => {
      const [input = 0, output = 0, cachedInput] = text.split(",").map(Number);
      return { input, output, cachedInput };
    })
    .optional(),
});

/** DRYDOCK_MODEL, then DRYDOCK_MODEL_2 and so on. */
export function modelsIn(env: Environment): ModelConnection[] {
  const prefixes = Array.from({ length: MAX_MODELS }, (_, index) => `DRYDOCK_MODEL${index ? `_${index + 1}` : ""}`);
  const models = prefixes.flatMap((prefix) => modelAt(prefix, env) ?? []);
  const twice = models.find(({ model }, index) => models.findIndex((other) => other.model === model) < index);
  if (twice) throw new Failure("bad_setting", `${twice.model} is set twice. For more keys, list them with commas.`);
  return models;
}

function modelAt(prefix: string, env: Environment): ModelConnection | undefined {
  const read = readerOf(env);
  const given: Partial<Record<Field, string>> = Object.fromEntries(
    Object.entries(SUFFIXES).map(([field, suffix]) => [field, read(prefix + suffix)]),
  );
  if (!Object.values(given).some(Boolean)) return undefined;
  if (!given.model) {
    throw new Failure("bad_setting", `Set ${prefix} (provider/model) too, to say which model ${prefix}_… is for.`);
  }
  const usual = usualAccess(providerOf(given.model), env);
  const parsed = Variables.safeParse({
    ...given,
    apiKeys: given.apiKeys ? splitKeys(given.apiKeys) : usual.apiKeys,
    baseUrl: given.baseUrl ?? usual.baseUrl,
    region: given.region ?? usual.region,
    project: given.project ?? usual.project,
  });
  if (parsed.success) return parsed.data;
  const lines = parsed.error.issues.map(({ path, message }) => {
    const field = path[0] as Field;
    return `${given[field] ? prefix + SUFFIXES[field] : `The provider's variables for ${given.model}`}: ${message}`;
  });
  throw new Failure("bad_setting", lines.join("\n"));
}

function readerOf(env: Environment): Read {
  return (...names) => names.map((name) => env[name]?.trim()).find(Boolean);
}

function readKeyFile(path: string | undefined): string | undefined {
  try {
    return path && readFileSync(path, "utf8").trim();
  } catch (error) {
    throw new Failure("bad_setting", `GOOGLE_APPLICATION_CREDENTIALS: ${messageOf(error)}`);
  }
}
