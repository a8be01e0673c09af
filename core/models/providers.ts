import type { LanguageModelV3, SharedV3ProviderOptions } from "@ai-sdk/provider";
import type { ModelConnection, Provider } from "../../protocol/connections.ts";
import { Failure } from "../failure.ts";
import { openRecording } from "./replay.ts";

export type StreamingModel = Pick<LanguageModelV3, "doStream">;

export interface Model {
  connection: ModelConnection;
  api: StreamingModel;
  options?: SharedV3ProviderOptions;
}

interface Access {
  apiKey: string | undefined;
  baseURL: string | undefined;
  fetch?: typeof fetch;
}

interface ProviderEntry {
  needs?: "apiKey" | "baseURL";
  options?: SharedV3ProviderOptions;
  open(id: string, access: Access): Promise<StreamingModel>;
}

const PROVIDERS: Record<Provider, ProviderEntry> = {
  openai: {
    needs: "apiKey",
    // Drydock keeps the conversation, so OpenAI need not.
    options: { openai: { store: false } },
    open: async (id, access) => (await import("@ai-sdk/openai")).createOpenAI(access)(id),
  },
  anthropic: {
    needs: "apiKey",
    options: { anthropic: { cacheControl: { type: "ephemeral" } } },
    open: async (id, access) => (await import("@ai-sdk/anthropic")).createAnthropic(access)(id),
  },
  google: {
    needs: "apiKey",
    open: async (id, access) => (await import("@ai-sdk/google")).createGoogleGenerativeAI(access)(id),
  },
  compatible: {
    needs: "baseURL",
    open: async (id, { apiKey, baseURL = "", fetch }) => {
      const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
      return createOpenAICompatible({ name: "compatible", apiKey, baseURL, fetch, includeUsage: true })(id);
    },
  },
  replay: { open: openRecording },
};

const MISSING: Record<"apiKey" | "baseURL", string> = {
  apiKey: "an API key. Add one in Settings, or set DRYDOCK_MODEL_API_KEY",
  baseURL: "its server's address. Add it in Settings, or set DRYDOCK_MODEL_BASE_URL",
};

export async function openModel(connection: ModelConnection, send?: typeof fetch): Promise<Model> {
  const [provider, ...id] = connection.model.split("/");
  const { needs, options, open } = PROVIDERS[provider as Provider];
  const access = { apiKey: connection.apiKey, baseURL: connection.baseUrl, fetch: send };
  if (needs && !access[needs]) throw new Failure("model_not_set", `${connection.model} needs ${MISSING[needs]}.`);
  return { connection, options, api: await open(id.join("/"), access) };
}
