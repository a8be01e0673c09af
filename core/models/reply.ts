import type {
  LanguageModelV3Message,
  LanguageModelV3ReasoningPart,
  LanguageModelV3TextPart,
  LanguageModelV3ToolCallPart,
} from "@ai-sdk/provider";
import { providerOf } from "../../protocol/connections.ts";
import { explainModelError, PassingFailure } from "./errors.ts";
import type { Model } from "./providers.ts";
import { stamp } from "./reasoning.ts";
import { ReplyBuilder } from "./reply-builder.ts";
import { callFor, type Prompt } from "./request.ts";
import { estimateTokens } from "./tokens.ts";

export type Message = LanguageModelV3Message;
export type ToolCall = LanguageModelV3ToolCallPart;
export type Prose = LanguageModelV3TextPart | LanguageModelV3ReasoningPart;

export interface Tokens {
  /** Includes those read from the cache and those written to it. */
  inputTokens: number;
  cachedTokens: number;
  cacheWriteTokens: number;
  outputTokens: number;
}

export interface Request extends Prompt {
  signal: AbortSignal;
  idleSeconds: number;
  totalSeconds?: number;
  onText?(text: string): void;
  /** For a reply that came to its end but is of no use. It is billed all the same. */
  onWasted?(usage: Tokens): void;
}

export interface Reply {
  /** In the provider's order and with its signatures, because providers want them back unchanged. */
  content: (Prose | ToolCall)[];
  /** Calls whose arguments were no JSON object. They hold `{}`, since servers refuse broken JSON in history. */
  brokenCalls: Set<ToolCall>;
  cutOff: boolean;
  /** Estimated, when the server does not say. */
  usage: Tokens;
}

const USUAL_TOTAL_SECONDS = 30 * 60;

/** Makes one streamed model call. Throws the signal's reason, or a `Failure`. */
export async function requestReply(model: Model, request: Request): Promise<Reply> {
  const own = new AbortController();
  const giveUpAfter = (seconds: number, code: string, how: string): NodeJS.Timeout =>
    setTimeout(
      () => own.abort(new PassingFailure(code, `${model.endpoint.model} ${how} ${seconds} s.`)),
      seconds * 1000,
    );
  const idle = giveUpAfter(request.idleSeconds, "model_silent", "sent nothing for");
  const total = giveUpAfter(request.totalSeconds ?? USUAL_TOTAL_SECONDS, "model_slow", "did not finish its reply in");
  const cancel = (): void => own.abort(request.signal.reason);
  request.signal.addEventListener("abort", cancel);
  const builder = new ReplyBuilder();
  try {
    request.signal.throwIfAborted();
    const { stream } = await model.api.doStream({ ...callFor(model.endpoint, request), abortSignal: own.signal });
    for await (const part of stream) {
      own.signal.throwIfAborted();
      idle.refresh();
      builder.add(part);
      if (part.type === "text-delta" && part.delta) request.onText?.(part.delta);
    }
    const reply = { ...builder.finish(), usage: usageOf(model, request, builder) };
    stamp(reply.content, model.endpoint.model);
    return reply;
  } catch (error) {
    if (builder.ending?.usage.inputTokens.total) request.onWasted?.(usageOf(model, request, builder));
    const failure: unknown = own.signal.aborted ? own.signal.reason : explainModelError(error, model.endpoint);
    // The server may still be sending.
    own.abort();
    throw failure;
  } finally {
    clearTimeout(idle);
    clearTimeout(total);
    request.signal.removeEventListener("abort", cancel);
  }
}

/** As OpenRouter and LiteLLM report them, which the package for compatible servers does not read. */
function cacheWritesIn(usage: unknown): number {
  const { prompt_tokens_details: details, cache_creation_input_tokens: created } = Object(usage);
  return Number(Object(details).cache_write_tokens ?? created) || 0;
}

function usageOf({ endpoint }: Model, { messages, tools }: Prompt, { ending, content }: ReplyBuilder): Tokens {
  const { inputTokens: input, outputTokens: output } = ending?.usage ?? {};
  const whole = (tokens = 0, most = 1e9): number => Math.round(Math.min(Math.max(tokens, 0), most));
  const guess = (text: unknown): number => (providerOf(endpoint.model) === "replay" ? 0 : estimateTokens(text));
  const inputTokens = whole(input?.total) || guess([messages, tools]);
  const cachedTokens = whole(input?.cacheRead, inputTokens);
  return {
    inputTokens,
    cachedTokens,
    cacheWriteTokens: whole(input?.cacheWrite ?? cacheWritesIn(ending?.usage.raw), inputTokens - cachedTokens),
    outputTokens: whole(output?.total) || guess(content),
  };
}
