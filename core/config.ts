import { resolve } from "node:path";
import { z } from "zod";
import {
  Credential,
  DEFAULT_MODELS,
  HttpUrl,
  type ModelConnection,
  ModelName,
  providerOf,
} from "../protocol/connections.ts";
import { defaultDataDir } from "./data-dir.ts";
import { Failure } from "./failure.ts";
import { AGENT_SETTINGS } from "./settings/agent.ts";
import { positive, whole } from "./settings/kinds.ts";
import { OPERATIONS_SETTINGS } from "./settings/operations.ts";
import { PEOPLE_SETTINGS } from "./settings/people.ts";
import { SANDBOX_SETTINGS } from "./settings/sandbox.ts";
import { STORAGE_SETTINGS } from "./settings/storage.ts";

const KEY_VARIABLES = {
  anthropic: ["ANTHROPIC_API_KEY"],
  openai: ["OPENAI_API_KEY"],
  google: ["GOOGLE_GENERATIVE_AI_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY"],
} as const;

/** Each key is read from its variable: `dataDir` from `DRYDOCK_DATA_DIR`. */
const Settings = z.object({
  dataDir: z
    .string()
    .default(defaultDataDir)
    .transform((path) => resolve(path)),
  host: z.string().default("127.0.0.1"),
  port: z.coerce.number({ error: "Expected a number." }).int().min(0).max(65_535).default(7420),
  publicUrl: HttpUrl.optional(),
  adminToken: Credential.optional(),
  logLevel: z.enum(["debug", "info", "warn", "error"]).default("warn"),
  databaseUrl: z.url({ protocol: /^postgres(ql)?$/, error: "Expected postgresql://…" }).optional(),
  redisUrl: z.url({ protocol: /^rediss?$/, error: "Expected redis://… or rediss://…" }).optional(),

  model: ModelName.optional(),
  modelBaseUrl: HttpUrl.optional(),
  modelApiKey: Credential.optional(),
  modelIdleSeconds: positive.default(300),

  githubApiUrl: HttpUrl.default("https://api.github.com").transform((url) => url.replace(/\/+$/, "")),
  githubToken: Credential.optional(),
  githubWebhookSecret: z.string().optional(),
  githubWriteSeconds: positive.default(1),
  githubPollSeconds: positive.default(15),
  mention: z
    .string()
    .regex(/^@?[a-z\d][a-z\d-]{0,38}$/i, "Expected a name of letters, digits and hyphens.")
    .default("agent")
    .transform((name) => name.replace("@", "")),
  label: z.string().default("agent"),

  commitAuthor: z
    .string()
    .regex(/^[^<>\n]+ <[^<>\s]+>$/, "Expected Name <email>.")
    .default("Drydock <drydock@localhost>"),
  signingKey: z.string().optional(),
  signOff: z.stringbool({ error: "Expected true or false." }).default(false),

  concurrency: whole.optional(),
  maxSteps: whole.default(300),
  maxTokens: whole.default(20_000_000),
  maxMinutes: positive.default(60),
  ...SANDBOX_SETTINGS,
  ...AGENT_SETTINGS,
  ...STORAGE_SETTINGS,
  ...OPERATIONS_SETTINGS,
  ...PEOPLE_SETTINGS,
});

export type Config = Omit<z.infer<typeof Settings>, "model" | "modelBaseUrl" | "modelApiKey"> & {
  model: ModelConnection | undefined;
  /** The keys in the providers' usual variables, by provider. */
  providerKeys: Record<string, string | undefined>;
};

type Environment = Record<string, string | undefined>;

export function readConfig(env: Environment = process.env): Config {
  const given = Object.keys(Settings.shape).map((key) => [key, env[variableFor(key)]?.trim() || undefined]);
  const parsed = Settings.safeParse(Object.fromEntries(given));
  if (!parsed.success) {
    const lines = parsed.error.issues.map((issue) => `${variableFor(String(issue.path[0]))}: ${issue.message}`);
    throw new Failure("bad_setting", lines.join("\n"));
  }
  const { model: named, modelBaseUrl, modelApiKey, ...rest } = parsed.data;
  const providerKeys = Object.fromEntries(
    Object.entries(KEY_VARIABLES).map(([provider, names]) => [
      provider,
      names.map((name) => env[name]?.trim()).find(Boolean),
    ]),
  );
  const model = named ?? Object.values(DEFAULT_MODELS).find((candidate) => providerKeys[providerOf(candidate)]);
  if (!named && (modelApiKey || modelBaseUrl)) {
    throw new Failure(
      "bad_setting",
      "Set DRYDOCK_MODEL (provider/model) too, to say which model the key or URL is for.",
    );
  }
  return {
    ...rest,
    providerKeys,
    model: model ? { model, baseUrl: modelBaseUrl, apiKey: modelApiKey ?? providerKeys[providerOf(model)] } : undefined,
  };
}

function variableFor(key: string): string {
  return `DRYDOCK_${key.replace(/[A-Z]/g, "_$&").toUpperCase()}`;
}

/** Drydock's address, unless only this machine could open it. */
export function sharedUrl({ publicUrl }: Config, path: string): string | undefined {
  const isLoopback = (host: string): boolean =>
    /^((.*\.)?localhost\.?|127\..*|0\.0\.0\.0|\[::(1|ffff:7f.*)?\])$/.test(host);
  return publicUrl && !isLoopback(new URL(publicUrl).hostname) ? new URL(path, publicUrl).href : undefined;
}
