import type {
  LanguageModelV3FunctionTool,
  LanguageModelV3Message,
  LanguageModelV3ReasoningPart,
  LanguageModelV3StreamPart,
  LanguageModelV3TextPart,
  LanguageModelV3ToolCallPart,
} from "@ai-sdk/provider";
import { Failure } from "../failure.ts";
import { explainModelError, PassingFailure } from "./errors.ts";
import type { Model } from "./providers.ts";

export type Message = LanguageModelV3Message;
export type ToolCall = LanguageModelV3ToolCallPart;
type Prose = LanguageModelV3TextPart | LanguageModelV3ReasoningPart;

export interface Request {
  messages: Message[];
  tools?: LanguageModelV3FunctionTool[];
  maxOutputTokens?: number;
  signal: AbortSignal;
  idleSeconds: number;
  totalSeconds?: number;
  onText?(text: string): void;
}

export interface Reply {
  /** In the provider's order and with its signatures, because providers want them back unchanged. */
  content: (Prose | ToolCall)[];
  /** Calls whose arguments were no JSON object. They hold `{}`, since servers refuse broken JSON in history. */
  brokenCalls: Set<ToolCall>;
  cutOff: boolean;
  usage: { inputTokens: number; cachedTokens: number; outputTokens: number };
}

const MAX_REPLY_CHARACTERS = 4_000_000;
const USUAL_TOTAL_SECONDS = 30 * 60;

/** Makes one streamed model call. Throws the signal's reason, or a `Failure`. */
export async function requestReply(model: Model, request: Request): Promise<Reply> {
  const own = new AbortController();
  const giveUpAfter = (seconds: number, code: string, how: string): NodeJS.Timeout =>
    setTimeout(
      () => own.abort(new PassingFailure(code, `${model.connection.model} ${how} ${seconds} s.`)),
      seconds * 1000,
    );
  const idle = giveUpAfter(request.idleSeconds, "model_silent", "sent nothing for");
  const total = giveUpAfter(request.totalSeconds ?? USUAL_TOTAL_SECONDS, "model_slow", "did not finish its reply in");
  const cancel = (): void => own.abort(request.signal.reason);
  request.signal.addEventListener("abort", cancel);
  try {
    request.signal.throwIfAborted();
    const { stream } = await model.api.doStream({
      prompt: request.messages,
      tools: request.tools,
      maxOutputTokens: request.maxOutputTokens,
      providerOptions: model.options,
      abortSignal: own.signal,
    });
    const builder = new ReplyBuilder();
    for await (const part of stream) {
      own.signal.throwIfAborted();
      idle.refresh();
      builder.add(part);
      if (part.type === "text-delta" && part.delta) request.onText?.(part.delta);
    }
    return builder.finish();
  } catch (error) {
    throw own.signal.aborted ? own.signal.reason : explainModelError(error, model.connection);
  } finally {
    clearTimeout(idle);
    clearTimeout(total);
    request.signal.removeEventListener("abort", cancel);
  }
}

class ReplyBuilder {
  private readonly content: Reply["content"] = [];
  private readonly brokenCalls = new Set<ToolCall>();
  private readonly openProse = new Map<string, Prose>();
  private characters = 0;
  private ending: Extract<LanguageModelV3StreamPart, { type: "finish" }> | undefined;

  add(part: LanguageModelV3StreamPart): void {
    if ("delta" in part) this.characters += part.delta.length;
    if (this.characters > MAX_REPLY_CHARACTERS) throw new Failure("model_runaway", "The model's reply did not end.");

    switch (part.type) {
      case "text-start":
      case "text-delta":
      case "text-end":
      case "reasoning-start":
      case "reasoning-delta":
      case "reasoning-end": {
        const prose = this.prose(
          part.type.startsWith("text") ? "text" : "reasoning",
          part.id,
          part.type.endsWith("start"),
        );
        if ("delta" in part) prose.text += part.delta;
        prose.providerOptions = part.providerMetadata ?? prose.providerOptions;
        break;
      }
      case "tool-call": {
        const { toolCallId, toolName, providerMetadata: providerOptions } = part;
        const input = parseArguments(part.input);
        const call: ToolCall = { type: "tool-call", toolCallId, toolName, input: input ?? {}, providerOptions };
        this.content.push(call);
        if (!input) this.brokenCalls.add(call);
        break;
      }
      case "finish":
        this.ending = part;
        break;
      case "error":
        throw part.error;
    }
  }

  /** Goes by what the reply holds: compatible servers give finish reasons that contradict it. */
  finish(): Reply {
    const { finishReason, usage } = this.ending ?? {};
    if (finishReason?.unified === "content-filter") {
      throw new Failure("model_declined", "The provider's content filter stopped the reply. Reword the task.");
    }
    const content = this.content.filter((part) => part.type !== "text" || part.text.trim());
    const hasCalls = content.some((part) => part.type === "tool-call");
    if (!hasCalls && !content.some((part) => part.type === "text")) {
      throw new PassingFailure("model_empty_reply", "The model's reply was empty.");
    }
    const streamBroke =
      !finishReason || finishReason.unified === "error" || (finishReason.unified === "other" && !finishReason.raw);
    if (streamBroke && !hasCalls) throw new PassingFailure("model_unavailable", "The model's reply broke off.");
    return {
      content,
      brokenCalls: this.brokenCalls,
      cutOff: finishReason?.unified === "length",
      usage: {
        inputTokens: usage?.inputTokens.total ?? 0,
        cachedTokens: usage?.inputTokens.cacheRead ?? 0,
        outputTokens: usage?.outputTokens.total ?? 0,
      },
    };
  }

  private prose(type: Prose["type"], id: string, starts: boolean): Prose {
    const open = this.openProse.get(type + id);
    if (open && !starts) return open;
    const prose: Prose = { type, text: "" };
    this.openProse.set(type + id, prose);
    this.content.push(prose);
    return prose;
  }
}

function parseArguments(json: string): object | undefined {
  try {
    const value: unknown = JSON.parse(json.trim() || "{}");
    return typeof value === "object" && value && !Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
