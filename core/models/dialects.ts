import type { SharedV3ProviderOptions } from "@ai-sdk/provider";
import { providerOf } from "../../protocol/connections.ts";
import type { Endpoint } from "./providers.ts";

/** What a model's API asks of a request, beyond what its package sees to. */
export interface Dialect {
  /** The tool call ids that it takes. */
  callId: RegExp;
  /** How long a reply can be, at the least. */
  outputTokens: number;
  /** Whether each request must say how long the reply may be. */
  needsOutputLimit?: boolean;
  takesImagesFromTools?: boolean;
  /** Whether each turn of tool calls must carry reasoning, be it empty. */
  needsReasoning?: boolean;
  cache?: { marker: SharedV3ProviderOptions; systemOnly?: boolean };
  /** For the whole request. Requests with the same `cacheKey` begin alike. */
  options?(cacheKey: string): SharedV3ProviderOptions;
}

const PLAIN: Dialect = { callId: /^[\w-]{1,40}$/, outputTokens: 8192 };
const GEMINI: Dialect = { ...PLAIN, outputTokens: 32_000 };

const CLAUDE: Dialect = {
  callId: /^[\w-]{1,64}$/,
  outputTokens: 32_000,
  needsOutputLimit: true,
  takesImagesFromTools: true,
  cache: { marker: { anthropic: { cacheControl: { type: "ephemeral" } } } },
};

const OPENAI: Dialect = {
  callId: /^[\w-]{1,64}$/,
  outputTokens: 16_384,
  takesImagesFromTools: true,
  // Drydock keeps the conversation, so OpenAI need not.
  options: (promptCacheKey) => ({ openai: { store: false, promptCacheKey } }),
};

const CACHE_POINT = { bedrock: { cachePoint: { type: "default" } } };

export function dialectOf({ model, baseUrl = "" }: Pick<Endpoint, "model" | "baseUrl">): Dialect {
  switch (providerOf(model)) {
    case "openai":
    case "azure":
      return /\/(gpt-[5-9]|o\d)/.test(model) ? { ...OPENAI, outputTokens: 32_000 } : OPENAI;
    case "anthropic":
      return CLAUDE;
    case "google":
    case "vertex":
      return model.startsWith("vertex/claude") ? CLAUDE : GEMINI;
    case "bedrock":
      // Bedrock refuses a cache point for any other model.
      if (/claude-(?!3-|v2|instant)|claude-3-7/.test(model)) return { ...CLAUDE, cache: { marker: CACHE_POINT } };
      return model.includes("amazon.nova") ? { ...PLAIN, cache: { marker: CACHE_POINT, systemOnly: true } } : PLAIN;
    default:
      return {
        ...PLAIN,
        // Some open models read their own ids, such as `functions.shell:0`, so those stay.
        callId: /mistral|[de]stral/i.test(model + baseUrl) ? /^[a-z\d]{9}$/i : /^.{1,40}$/,
        needsReasoning: /deepseek|moonshot|kimi/i.test(model + baseUrl),
      };
  }
}
