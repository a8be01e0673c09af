import { DEFAULT_MODELS, type Provider, withoutProvider } from "../../../protocol/connections.ts";

/** What the form asks for each provider. */
interface ProviderForm {
  title: string;
  /** Filled in at first. */
  name?: string;
  nameLabel?: string;
  nameExample?: string;
  /** Set where an address is needed. */
  address?: { label: string; example: string };
  regionExample?: string;
  keyHint?: string;
}

export const PROVIDER_FORMS: Record<Provider, ProviderForm> = {
  anthropic: { title: "Anthropic", name: withoutProvider(DEFAULT_MODELS.anthropic) },
  openai: { title: "OpenAI", name: withoutProvider(DEFAULT_MODELS.openai) },
  google: { title: "Google", name: withoutProvider(DEFAULT_MODELS.google) },
  bedrock: {
    title: "Amazon Bedrock",
    nameExample: "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
    regionExample: "us-east-1",
    keyHint: "A Bedrock API key, or ACCESS_KEY_ID:SECRET_ACCESS_KEY.",
  },
  azure: {
    title: "Azure OpenAI",
    nameLabel: "Deployment name",
    nameExample: "gpt-5",
    address: { label: "Endpoint", example: "https://NAME.openai.azure.com" },
  },
  vertex: {
    title: "Google Vertex AI",
    name: withoutProvider(DEFAULT_MODELS.google),
    regionExample: "global",
    keyHint: "Paste a service account's JSON file, or for Gemini an API key.",
  },
  compatible: {
    title: "OpenAI-compatible server",
    address: { label: "Base URL", example: "http://localhost:11434/v1" },
    keyHint: "Leave it empty if the server needs none.",
  },
  replay: { title: "A recording", nameLabel: "Path on the server" },
};
