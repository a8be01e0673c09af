import { z } from "zod";

export const Provider = z.enum(["openai", "anthropic", "google", "compatible", "replay"]);
export type Provider = z.infer<typeof Provider>;

export const ModelName = z
  .string()
  .trim()
  .regex(
    new RegExp(`^(${Provider.options.join("|")})/\\S.*$`),
    `Write the model as provider/model. The providers are ${Provider.options.join(", ")}.`,
  );

export function providerOf(model: string): Provider {
  return model.slice(0, model.indexOf("/")) as Provider;
}

export const DEFAULT_MODELS = {
  anthropic: "anthropic/claude-sonnet-4-5",
  openai: "openai/gpt-5",
  google: "google/gemini-2.5-pro",
} as const;

export const HttpUrl = z.url({
  protocol: /^https?$/,
  error: "Expected an address that starts with http:// or https://.",
});

/** A key goes into a header, so a pasted line break or curly quote must not. */
export const Credential = z
  .string()
  .trim()
  .regex(/^[!-~]{1,4096}$/, "A key or token has no spaces and only ASCII characters.");

export const ModelConnection = z.strictObject({
  model: ModelName,
  apiKey: Credential.optional(),
  baseUrl: HttpUrl.optional(),
});
export type ModelConnection = z.infer<typeof ModelConnection>;

export const GitHubConnection = z.strictObject({ token: Credential });
export type GitHubConnection = z.infer<typeof GitHubConnection>;

/** What the environment sets, the dashboard cannot change. */
const Source = z.enum(["environment", "dashboard"]);

export const Connections = z.object({
  model: z.object({ model: z.string(), baseUrl: z.string().nullable(), source: Source }).nullable(),
  github: z.object({ source: Source }).nullable().describe("The personal token."),
  githubApp: z.object({ name: z.string(), installUrl: z.string() }).nullable(),
  mention: z.string().describe("The name that starts work on GitHub, without its @."),
  label: z.string(),
});
export type Connections = z.infer<typeof Connections>;
