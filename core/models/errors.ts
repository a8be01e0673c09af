import { APICallError } from "@ai-sdk/provider";
import type { ModelConnection } from "../../protocol/connections.ts";
import { Failure } from "../failure.ts";
import { shorten } from "../text.ts";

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

const OUT_OF_CREDIT = /insufficient_quota|credit.balance|spend_limit|usage limits|billing_error/i;
const TOO_LONG =
  /context_length_exceeded|prompt is too long|exceed.{0,20}context|maximum context length|input token count.*exceeds/i;
const BAD_KEY = /API_KEY_INVALID|API key not valid/i;

/** Names the cause of whatever a provider threw, or sent as an error in the middle of a stream. */
export function explainModelError(error: unknown, { model, apiKey, baseUrl }: ModelConnection): Failure {
  if (error instanceof Failure) return error;
  const call = APICallError.isInstance(error) ? error : undefined;
  const status = call?.statusCode;
  const details = `${call?.responseBody ?? (error instanceof Error ? "" : JSON.stringify(error))} ${wordsOf(error)}`;
  // Some servers quote the key that they refuse.
  const said = shorten(apiKey ? wordsOf(error).replaceAll(apiKey, "[key]") : wordsOf(error), 500).replace(/\.$/, "");

  if (status === 402 || OUT_OF_CREDIT.test(details)) {
    return new Failure(
      "model_out_of_credit",
      `The account for ${model} is out of credit: ${said}. Top it up, then retry.`,
    );
  }
  if (status === 401 || status === 403 || BAD_KEY.test(details)) {
    return new Failure("model_key_refused", `${model} refused the API key: ${said}. Set a valid key, then retry.`);
  }
  if (TOO_LONG.test(details)) {
    return new Failure(
      "context_overflow",
      `The conversation outgrew ${model}: ${said}. Split the task into smaller ones.`,
    );
  }
  if (status === 404) {
    return new Failure("model_unknown", `The model ${model} was not found: ${said}. Check its name and the base URL.`);
  }
  if (call && status === undefined) {
    const where = new URL(baseUrl ?? call.url).origin;
    return new PassingFailure("model_unreachable", `Could not reach the model at ${where}: ${said}.`);
  }
  if (status !== undefined && status >= 400 && !call?.isRetryable) {
    return new Failure("model_refused", `${model} refused the request (HTTP ${status}): ${said}.`);
  }
  const code = status === 429 ? "model_rate_limit" : "model_unavailable";
  return new PassingFailure(code, `${model} failed to answer: ${said}.`, retryAfterMs(call?.responseHeaders));
}

function wordsOf(error: unknown): string {
  const { message, error: inner } = Object(error) as { message?: unknown; error?: unknown };
  if (typeof message === "string" && message) return message;
  return inner ? wordsOf(inner) : typeof error === "string" ? error : "no reason given";
}

function retryAfterMs(headers: Record<string, string> = {}): number | undefined {
  const after = headers["retry-after"] ?? "";
  const readings = [Number.parseFloat(headers["retry-after-ms"] ?? ""), after ? Number(after) * 1000 : Number.NaN];
  return [...readings, Date.parse(after) - Date.now()].find((ms) => ms >= 0);
}
