import { z } from "zod";

export const Provider = z.enum(["openai", "anthropic", "google", "bedrock", "azure", "vertex", "compatible", "replay"]);
export type Provider = z.infer<typeof Provider>;

export const ModelName = z
  .string()
  .trim()
  .max(500, "A model's name has at most 500 characters.")
  .regex(
    new RegExp(`^(${Provider.options.join("|")})/\\S.*$`),
    `Write the model as provider/model. The providers are ${Provider.options.join(", ")}.`,
  )
  .refine((name) => !/\p{Cc}/u.test(name), "A model's name holds no control characters.")
  // These providers put the name in the address that the key is sent to.
  .refine((name) => !/^(google|vertex)\/.*([?#%\\]|\.\.)/.test(name), "That is not the name of a Google model.");

export function providerOf(model: string): Provider {
  return model.slice(0, model.indexOf("/")) as Provider;
}

/** A model's own name may hold slashes too. */
export function withoutProvider(model: string): string {
  return model.slice(model.indexOf("/") + 1);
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

export const GitHubConnection = z.strictObject({ token: Credential });
export type GitHubConnection = z.infer<typeof GitHubConnection>;

/** What the environment sets, the dashboard cannot change. */
export const Source = z.enum(["environment", "dashboard"]);

export const Connections = z.object({
  model: z.object({ model: z.string(), source: Source }).nullable().describe("The default one."),
  github: z.object({ source: Source }).nullable().describe("The personal token."),
  githubApp: z.object({ name: z.string(), installUrl: z.string() }).nullable(),
  mention: z.string().describe("The name that starts work on GitHub, without its @."),
  label: z.string(),
});
export type Connections = z.infer<typeof Connections>;
