import { z } from "zod";
import { Credential, HttpUrl, ModelName, Source } from "./connections.ts";

export const MAX_MODELS = 16;
export const MAX_KEYS = 16;

/** Google's credentials are a JSON file, which counts as one key. */
export function isKeyFile(key: string): boolean {
  return key.startsWith("{");
}

export function splitKeys(text: string): string[] {
  return isKeyFile(text.trim()) ? [text.trim()] : text.split(/[\s,]+/).filter(Boolean);
}

const ModelKey = z
  .string()
  .trim()
  .max(16_384, "That is too long for a key.")
  .refine(
    (key) => isKeyFile(key) || Credential.safeParse(key).success,
    "A key has only ASCII characters and no spaces.",
  );

export const ModelKeys = z.array(ModelKey).max(MAX_KEYS, `A model takes at most ${MAX_KEYS} keys.`);

const dollars = z.number("A price is a number of US dollars.").min(0, "A price cannot be negative.").max(1e6);

export const Price = z
  .strictObject({ input: dollars, output: dollars, cachedInput: dollars.optional() })
  .describe("In US dollars for a million tokens.");
export type Price = z.infer<typeof Price>;

export const ContextTokens = z
  .int("The context window is a whole number of tokens.")
  .min(1024, "The context window is at least 1,024 tokens.")
  .max(1e9);

/** It becomes part of a host's name. */
export const Region = z.string().regex(/^[a-z\d-]{1,40}$/, "A region looks like us-east-1 or europe-west4.");

export const ModelConnection = z.strictObject({
  model: ModelName,
  apiKeys: ModelKeys.optional().describe("Tried in order. Default: those of another model at the same address."),
  baseUrl: HttpUrl.optional(),
  region: Region.optional().describe("For Bedrock and Vertex."),
  project: z
    .string()
    .regex(/^[a-z\d][a-z\d.:-]{0,99}$/, "That is not the id of a Google Cloud project.")
    .optional()
    .describe("For Vertex. Default: the service account's."),
  contextTokens: ContextTokens.optional().describe("Default: from the bundled list."),
  price: Price.optional().describe("Default: from the bundled list."),
  fallback: z.boolean().optional().describe("Whether it takes over when the models before it fail. Default: true."),
});
export type ModelConnection = z.infer<typeof ModelConnection>;

export const ModelPreferences = z.strictObject({
  subagentModel: ModelName.nullable().describe("Null: a subagent uses the model of its task."),
  maxCost: z
    .number("The budget is a number of US dollars.")
    .positive("The budget must be more than zero.")
    .nullable()
    .describe("In US dollars, for each attempt."),
});
export type ModelPreferences = z.infer<typeof ModelPreferences>;

export const ListedModel = z.object({
  model: z.string(),
  contextTokens: z.int(),
  price: Price.nullable().describe("Null when it is unknown."),
});
export type ListedModel = z.infer<typeof ListedModel>;

export const ConfiguredModel = ListedModel.extend({
  source: Source,
  given: ModelConnection.omit({ apiKeys: true }).describe("As it was entered."),
  keys: z.array(z.string()).describe("The last characters of each key of its own."),
  problem: z.string().nullable().describe("What it lacks, or why it is cooling down."),
});
export type ConfiguredModel = z.infer<typeof ConfiguredModel>;

export const ModelSettings = z.object({
  models: z.array(ConfiguredModel).describe("The first is the default. Those from the environment come first."),
  preferences: ModelPreferences,
  fromEnvironment: z.array(ModelPreferences.keyof()),
});
export type ModelSettings = z.infer<typeof ModelSettings>;

export const KeyCheck = z.object({ route: z.string(), error: z.string().nullable() });
export type KeyCheck = z.infer<typeof KeyCheck>;
