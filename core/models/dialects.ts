import type { SharedV3ProviderOptions } from "@ai-sdk/provider";
import { providerOf } from "../../protocol/connections.ts";
import { type CacheStyle, inChatFormat, onMessage } from "./cache-markers.ts";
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
  /** Whether a user's message may only follow the model's own. */
  needsTurns?: boolean;
  /** Whether a tool's arguments all become required, unless it says that it is not strict. */
  isStrictByDefault?: boolean;
  cache?: CacheStyle;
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
  cache: { mark: onMessage({ anthropic: { cacheControl: { type: "ephemeral" } } }) },
};

const OPENAI: Dialect = {
  callId: /^[\w-]{1,64}$/,
  outputTokens: 16_384,
  takesImagesFromTools: true,
  isStrictByDefault: true,
  // Drydock keeps the conversation, so OpenAI need not.
  options: (promptCacheKey) => ({ openai: { store: false, promptCacheKey } }),
};

const CACHE_POINT = onMessage({ bedrock: { cachePoint: { type: "default" } } });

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
      if (/claude-(?!3-|v2|instant)|claude-3-7/.test(model)) return { ...CLAUDE, cache: { mark: CACHE_POINT } };
      return model.includes("amazon.nova") ? { ...PLAIN, cache: { mark: CACHE_POINT, systemOnly: true } } : PLAIN;
    default:
      return compatibleDialect(model, baseUrl);
  }
}

function compatibleDialect(model: string, baseUrl: string): Dialect {
  if (/claude/i.test(model)) return { ...PLAIN, cache: { mark: inChatFormat } };
  if (/(mi|mini|magi|code|dev)stral|[mp]ixtral/i.test(model + baseUrl))
    return { ...PLAIN, callId: /^[a-z\d]{9}$/i, needsTurns: true };
  return {
    ...PLAIN,
    // Some open models read their own ids, such as `functions.shell:0`, so those stay.
    callId: /^.{1,40}$/,
    needsReasoning: /deepseek|moonshot|kimi/i.test(model + baseUrl),
    needsTurns: /gemma/i.test(model),
  };
}
