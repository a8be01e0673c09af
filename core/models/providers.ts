import type { LanguageModelV3 } from "@ai-sdk/provider";
import { type Provider, providerOf, withoutProvider } from "../../protocol/connections.ts";
import { isKeyFile, type ModelConnection } from "../../protocol/models.ts";
import { Failure } from "../failure.ts";
import { openRecording } from "./replay.ts";

export type StreamingModel = Pick<LanguageModelV3, "doStream">;

/** A model at one address, with one key. */
export interface Endpoint extends Pick<ModelConnection, "model" | "baseUrl" | "region" | "project"> {
  apiKey?: string;
}

export interface Model {
  endpoint: Endpoint;
  api: StreamingModel;
}

/** In the words of the providers' packages. */
export interface Settings {
  apiKey: string;
  baseURL?: string;
  region?: string;
  project?: string;
  fetch?: typeof fetch;
}

const NEEDS = {
  apiKeys: "an API key. Add one in Settings, or set DRYDOCK_MODEL_API_KEY",
  baseUrl: "its server's address. Add it in Settings, or set DRYDOCK_MODEL_BASE_URL",
  region: "a region. Add it in Settings, or set AWS_REGION",
};

interface ProviderEntry {
  needs: (keyof typeof NEEDS)[];
  open(id: string, settings: Settings): Promise<StreamingModel>;
}

const PROVIDERS: Record<Provider, ProviderEntry> = {
  openai: { needs: ["apiKeys"], open: async (id, to) => (await import("@ai-sdk/openai")).createOpenAI(to)(id) },
  anthropic: {
    needs: ["apiKeys"],
    open: async (id, to) => (await import("@ai-sdk/anthropic")).createAnthropic(to)(id),
  },
  google: {
    needs: ["apiKeys"],
    open: async (id, to) => (await import("@ai-sdk/google")).createGoogleGenerativeAI(to)(id),
  },
  bedrock: { needs: ["apiKeys", "region"], open: openBedrock },
  azure: { needs: ["apiKeys", "baseUrl"], open: openAzure },
  vertex: { needs: ["apiKeys"], open: async (id, to) => (await import("./vertex.ts")).openVertex(id, to) },
  compatible: { needs: ["baseUrl"], open: openCompatible },
  replay: { needs: [], open: (name) => openRecording(name) },
};

export function requireAccess(connection: ModelConnection): void {
  const { model, apiKeys } = connection;
  const missing = PROVIDERS[providerOf(model)].needs.find((need) => !connection[need]?.length);
  if (missing) throw new Failure("model_not_set", `${model} needs ${NEEDS[missing]}.`);
  if (providerOf(model) !== "vertex" && apiKeys?.some(isKeyFile)) {
    throw new Failure("model_not_set", `${model} needs an API key. Only Vertex takes a key file.`);
  }
}

/** Loads the provider's package, and no other. `send` stands in for `fetch`. */
export async function openModel(endpoint: Endpoint, send = sendDirectly): Promise<Model> {
  // An empty key, unlike a missing one, keeps a package from looking for another in the environment.
  const { model, apiKey = "", baseUrl, region, project } = endpoint;
  const settings = { apiKey, baseURL: baseUrl, region, project, fetch: send };
  return { endpoint, api: await PROVIDERS[providerOf(model)].open(withoutProvider(model), settings) };
}

/** On a redirect to another host, `fetch` drops `Authorization`, but not the headers that hold other providers' keys. */
const sendDirectly: typeof fetch = (url, init) => fetch(url, { ...init, redirect: "error" });

/** The key is a Bedrock API key, or `ACCESS_KEY_ID:SECRET[:SESSION_TOKEN]`. */
async function openBedrock(id: string, settings: Settings): Promise<StreamingModel> {
  const { createAmazonBedrock } = await import("@ai-sdk/amazon-bedrock");
  const [accessKeyId, secretAccessKey, sessionToken] = settings.apiKey.split(":");
  const signing = secretAccessKey && {
    apiKey: "",
    accessKeyId,
    secretAccessKey,
    sessionToken: sessionToken || undefined,
  };
  return createAmazonBedrock({ ...settings, ...signing })(id);
}

/** Azure's portal shows an endpoint bare, or with the path of one call. */
async function openAzure(deployment: string, { baseURL = "", ...settings }: Settings): Promise<StreamingModel> {
  const { createAzure } = await import("@ai-sdk/azure");
  const { origin, pathname } = new URL(baseURL);
  const isPortals = /^\/(openai(\/.*)?)?$/.test(pathname);
  return createAzure({ ...settings, baseURL: isPortals ? `${origin}/openai/v1` : baseURL })(deployment);
}

async function openCompatible(id: string, { baseURL = "", ...settings }: Settings): Promise<StreamingModel> {
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  // The package files Gemini's thought signatures under this name, and sends back only those under "google".
  return createOpenAICompatible({ ...settings, baseURL, name: "google", includeUsage: true })(id);
}
