import { APICallError } from "@ai-sdk/provider";
import { Failure } from "../failure.ts";
import { retryAfterMs } from "../retry-after.ts";
import { shorten } from "../text.ts";
import type { Endpoint } from "./providers.ts";

/** A failure that the same request may not meet again. */
export class PassingFailure extends Failure {
  constructor(
    code: string,
    message: string,
    readonly retryAfterMs?: number,
  ) {
    super(code, message);
  }
}

export class ContextOverflow extends Failure {
  constructor(
    model: string,
    reason: string,
    /** In tokens, if the provider gave it. */
    readonly window?: number,
  ) {
    super("context_overflow", `The conversation outgrew ${model}: ${reason}. Split the task into smaller ones.`);
  }
}

/** The provider may take the request without this part of it. If not, `otherwise` is what went wrong. */
export class PartRefused extends Failure {
  constructor(
    readonly part: "image" | "older images" | "reasoning" | "cache markers",
    readonly otherwise: Failure,
  ) {
    super(otherwise.code, otherwise.message);
  }
}

const OUT_OF_CREDIT =
  /insufficient_quota|credit.balance|spend_limit|usage limits|billing_error|requires billing|BILLING_DISABLED|INVALID_PAYMENT/i;
const BAD_KEY = /API_KEY_INVALID|API key not valid|invalid_grant|invalid_client/i;
const UNKNOWN_MODEL = /model_not_found|model identifier is invalid/i;
const RATE_LIMIT = /rate.?limit|slow_down|too many (requests|tokens)|RESOURCE_EXHAUSTED/i;
const TOO_LONG =
  /context_length_exceeded|(prompt|input) is too long|exceed.{0,30}context|maximum (context|model) length|input token count.{0,30}exceeds/i;
/** One request that is more than a whole minute's allowance, for which no wait is long enough. */
const PAST_ALLOWANCE = /Request too large for.{0,200}\(TPM\): Limit (\d{3,9})/;
const STATED_WINDOW =
  /(?:maximum (?:context|model) length (?:is|of)|configured limit of|tokens allowed|"n_ctx":|context (?:size|length of only)|\d(?: tokens)? >) ?\(?(\d{3,9})|(\d{3,9}) maximum context/i;
const ABOUT_IMAGES = /image|(?<!-)\bvision\b|multi.?modal/i;
const TOO_MANY_IMAGES = /(too many|at most [1-9]\d*|maximum (number )?of( \d+)?) images?|many-image/i;
const ABOUT_REASONING =
  /encrypted.content|thought.signature|`?thinking`? block|signature.{0,40}thinking|reasoning.{0,40}item/i;

/** Names the cause of whatever a provider threw, or sent as an error in the middle of a stream. */
export function explainModelError(error: unknown, endpoint: Endpoint): Failure {
  if (error instanceof Failure) return error;
  const call = APICallError.isInstance(error) ? error : undefined;
  const body = call?.responseBody ?? (error instanceof Error ? "" : JSON.stringify(error));
  const words = wordsOf(error);
  const details = `${shorten(body ?? "", 10_000)} ${shorten(words, 10_000)}`;
  const failure = classify(endpoint, call, details, shorten(withoutKey(words, endpoint), 500).replace(/\.$/, ""));

  const status = call?.statusCode;
  // llama.cpp answers an image that it cannot read with 500, and OpenRouter with 404.
  if (!status || ![400, 404, 413, 422, 500].includes(status)) return failure;
  if (details.includes("cache_control")) return new PartRefused("cache markers", failure);
  if (status === 413 || TOO_MANY_IMAGES.test(words)) return new PartRefused("older images", failure);
  if (failure.code !== "context_overflow" && ABOUT_IMAGES.test(words)) return new PartRefused("image", failure);
  return ABOUT_REASONING.test(details) ? new PartRefused("reasoning", failure) : failure;
}

function classify(
  { model, baseUrl }: Endpoint,
  call: APICallError | undefined,
  details: string,
  said: string,
): Failure {
  const status = call?.statusCode;
  if (status === 402 || OUT_OF_CREDIT.test(details)) {
    return new Failure(
      "model_out_of_credit",
      `The account for ${model} is out of credit: ${said}. Top it up, then retry.`,
    );
  }
  if (status === 401 || status === 403 || BAD_KEY.test(details)) {
    return new Failure("model_key_refused", `${model} refused the API key: ${said}. Set a valid key, then retry.`);
  }
  const allowance = PAST_ALLOWANCE.exec(details)?.[1];
  if (allowance) return new ContextOverflow(model, said, Number(allowance));
  if (status === 413 || (status !== 429 && TOO_LONG.test(details))) {
    const [, before, after] = STATED_WINDOW.exec(details) ?? [];
    return new ContextOverflow(model, said, Number(before ?? after) || undefined);
  }
  if (status === 404 || UNKNOWN_MODEL.test(details)) {
    return new Failure("model_unknown", `The model ${model} was not found: ${said}. Check its name and the base URL.`);
  }
  if (call && status === undefined) {
    const where = new URL(baseUrl ?? call.url).origin;
    return new PassingFailure("model_unreachable", `Could not reach the model at ${where}: ${said}.`);
  }
  if (status !== undefined && status >= 400 && !call?.isRetryable) {
    return new Failure("model_refused", `${model} refused the request (HTTP ${status}): ${said}.`);
  }
  const code = status === 429 || RATE_LIMIT.test(details) ? "model_rate_limit" : "model_unavailable";
  return new PassingFailure(code, `${model} failed to answer: ${said}.`, askedWaitMs(call?.responseHeaders, details));
}

function wordsOf(error: unknown): string {
  const { message, error: inner, response } = Object(error) as Record<string, unknown>;
  if (typeof message === "string" && message) return message;
  if (inner ?? response) return wordsOf(inner ?? response);
  return typeof error === "string" ? error : "no reason given";
}

/** Some servers quote the key that they refuse. AWS quotes the parts of one. */
function withoutKey(text: string, { apiKey = "" }: Endpoint): string {
  const secrets = [apiKey, ...apiKey.split(":")].filter((secret) => secret.length > 3);
  return secrets.reduce((masked, secret) => masked.replaceAll(secret, "[key]"), text);
}

function askedWaitMs(headers: Record<string, string> = {}, details: string): number | undefined {
  const exact = Number.parseFloat(headers["retry-after-ms"] ?? "");
  // Google says it in the body.
  return exact >= 0 ? exact : retryAfterMs(headers["retry-after"] ?? /"retryDelay": ?"([\d.]+)s"/.exec(details)?.[1]);
}
