// Each provider's own words for the same troubles, and where its request keeps things.
import type { HttpError } from "../support/chat-completions.ts";

const openAi = (status: number, message: string, code: string): HttpError => ({
  status,
  body: { error: { message, type: "invalid_request_error", param: null, code } },
});
const anthropic = (status: number, message: string, type: string): HttpError => ({
  status,
  body: { type: "error", error: { type, message } },
});
const google = (code: number, message: string, status: string): HttpError => ({
  status: code,
  body: { error: { code, message, status } },
});
const aws = (status: number, message: string): HttpError => ({ status, body: { message } });

const OPENAI = {
  busy: openAi(429, "Rate limit reached for requests", "rate_limit_exceeded"),
  unpaid: openAi(429, "You exceeded your current quota", "insufficient_quota"),
  tooLong: openAi(400, "Input tokens exceed the configured limit of 9000 tokens.", "context_length_exceeded"),
  image: /"input_image"/,
  cacheMarkers: [/"prompt_cache_key":"\w{32}"/g, 1],
} as const;

const ANTHROPIC = {
  busy: anthropic(429, "This request would exceed your rate limit", "rate_limit_error"),
  unpaid: anthropic(400, "Your credit balance is too low to access the API.", "invalid_request_error"),
  tooLong: anthropic(400, "prompt is too long: 9321 tokens > 9000 maximum", "invalid_request_error"),
  image: /"type":"image"/,
  cacheMarkers: [/"cache_control"/g, 3],
} as const;

const GOOGLE = {
  busy: google(429, "You exceeded your current quota, please check your plan", "RESOURCE_EXHAUSTED"),
  unpaid: google(403, "This API method requires billing to be enabled.", "PERMISSION_DENIED"),
  tooLong: google(
    400,
    "The input token count (9321) exceeds the maximum number of tokens allowed (9000).",
    "INVALID_ARGUMENT",
  ),
  image: /"inlineData"/,
  cacheMarkers: [/cache/gi, 0],
} as const;

export const WIRES = [
  { ...OPENAI, model: "openai/gpt-5", path: "/v1/responses", keyHeader: "authorization" },
  { ...OPENAI, model: "azure/gpt-5", path: "/openai/v1/responses", keyHeader: "api-key" },
  { ...ANTHROPIC, model: "anthropic/claude-sonnet-4-5", path: "/v1/messages", keyHeader: "x-api-key" },
  { ...ANTHROPIC, model: "vertex/claude-sonnet-4-5@20250929", path: ":streamRawPredict", keyHeader: "authorization" },
  { ...GOOGLE, model: "google/gemini-2.5-pro", path: ":streamGenerateContent", keyHeader: "x-goog-api-key" },
  { ...GOOGLE, model: "vertex/gemini-2.5-pro", path: ":streamGenerateContent", keyHeader: "x-goog-api-key" },
  {
    model: "bedrock/us.anthropic.claude-sonnet-4-5-20250929-v1:0",
    path: "/converse-stream",
    keyHeader: "authorization",
    busy: aws(429, "Too many tokens, please wait before trying again."),
    unpaid: aws(403, "Model access is denied due to INVALID_PAYMENT_INSTRUMENT"),
    tooLong: aws(400, "The model returned the following errors: prompt is too long: 9321 tokens > 9000 maximum"),
    image: /"image":\{"format":"png"/,
    cacheMarkers: [/"cachePoint"/g, 3],
  },
  {
    ...OPENAI,
    model: "compatible/org/local",
    path: "/v1/chat/completions",
    keyHeader: "authorization",
    unpaid: openAi(402, "Insufficient Balance", "invalid_request_error"),
    tooLong: openAi(400, "This model's maximum context length is 9000 tokens. However, you requested 9321", "400"),
    image: /"image_url"/,
    cacheMarkers: [/cache/gi, 0],
  },
] as const;
