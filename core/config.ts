import { resolve } from "node:path";
import { z } from "zod";
import { Credential, HttpUrl, type Provider } from "../protocol/connections.ts";
import type { ModelConnection } from "../protocol/models.ts";
import { defaultDataDir } from "./data-dir.ts";
import { Failure } from "./failure.ts";
import { type Access, type Environment, modelsIn, usualAccess } from "./models/environment.ts";
import { AGENT_SETTINGS } from "./settings/agent.ts";
import { positive, whole } from "./settings/kinds.ts";
import { MODEL_SETTINGS } from "./settings/models.ts";
import { OPERATIONS_SETTINGS } from "./settings/operations.ts";
import { PEOPLE_SETTINGS } from "./settings/people.ts";
import { SANDBOX_SETTINGS } from "./settings/sandbox.ts";
import { STORAGE_SETTINGS } from "./settings/storage.ts";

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
  maxSteps: whole.default(1000),
  maxTokens: whole.default(20_000_000),
  maxMinutes: positive.default(60),
  ...MODEL_SETTINGS,
  ...SANDBOX_SETTINGS,
  ...AGENT_SETTINGS,
  ...STORAGE_SETTINGS,
  ...OPERATIONS_SETTINGS,
  ...PEOPLE_SETTINGS,
});

export type Config = z.infer<typeof Settings> & {
  models: ModelConnection[];
  /** What a provider's usual variables hold. */
  usualAccess(provider: Provider): Access;
};

export function readConfig(env: Environment = process.env): Config {
  const given = Object.keys(Settings.shape).map((key) => [key, env[variableFor(key)]?.trim() || undefined]);
  const parsed = Settings.safeParse(Object.fromEntries(given));
  if (!parsed.success) {
    const lines = parsed.error.issues.map((issue) => `${variableFor(String(issue.path[0]))}: ${issue.message}`);
    throw new Failure("bad_setting", lines.join("\n"));
  }
  return { ...parsed.data, models: modelsIn(env), usualAccess: (provider) => usualAccess(provider, env) };
}

function variableFor(key: string): string {
  return `DRYDOCK_${key.replace(/[A-Z]/g, "_$&").toUpperCase()}`;
}

/** For a URL's host name. */
export function isLoopback(host: string): boolean {
  return /^((.*\.)?localhost\.?|127\.[\d.]+|0\.0\.0\.0|\[::(1|ffff:7f.*)?\])$/.test(host);
}

/** Drydock's address, unless only this machine could open it. */
export function sharedUrl({ publicUrl }: Config, path: string): string | undefined {
  return publicUrl && !isLoopback(new URL(publicUrl).hostname) ? new URL(path, publicUrl).href : undefined;
}
