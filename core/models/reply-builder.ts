import type { LanguageModelV3FinishReason, LanguageModelV3StreamPart } from "@ai-sdk/provider";
import { Failure } from "../failure.ts";
import { PassingFailure } from "./errors.ts";
import type { Prose, Reply, ToolCall } from "./reply.ts";

const MAX_REPLY_CHARACTERS = 4_000_000;

/** Endings that the packages pass on as "other". What came before such a one is not the model's answer. */
const ENDINGS: [RegExp, LanguageModelV3FinishReason["unified"]][] = [
  [/model_length|context_window/i, "length"],
  [/refusal|model_armor/i, "content-filter"],
  [/error|abort|malformed|unexpected_tool|too_many_tool|missing_thought|insufficient_system/i, "error"],
];

/** Puts a reply together from the parts of its stream. */
export class ReplyBuilder {
  readonly content: Reply["content"] = [];
  private readonly brokenCalls = new Set<ToolCall>();
  private readonly openProse = new Map<string, Prose>();
  private characters = 0;
  ending: Extract<LanguageModelV3StreamPart, { type: "finish" }> | undefined;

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
  finish(): Omit<Reply, "usage"> {
    const { finishReason, usage } = this.ending ?? {};
    const reason = reasonOf(finishReason);
    if (reason === "content-filter") {
      throw new Failure("model_declined", "The provider's content filter stopped the reply. Reword the task.");
    }
    const content = this.content.filter((part) => part.type !== "text" || part.text.trim());
    const hasCalls = content.some((part) => part.type === "tool-call");
    if (!hasCalls && !content.some((part) => part.type === "text")) {
      throw new PassingFailure("model_empty_reply", "The model's reply was empty.");
    }
    // A few servers give no reason after calls. The count that follows shows that nothing is missing.
    const isWhole = hasCalls && usage?.outputTokens.total;
    if (reason === "error" && !isWhole) throw new PassingFailure("model_unavailable", "The model's reply broke off.");
    return {
      content,
      brokenCalls: this.brokenCalls,
      cutOff: reason === "length",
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

function reasonOf(given: LanguageModelV3FinishReason | undefined): LanguageModelV3FinishReason["unified"] {
  if (given && given.unified !== "other") return given.unified;
  const raw = given?.raw;
  return raw ? (ENDINGS.find(([pattern]) => pattern.test(raw))?.[1] ?? "other") : "error";
}

function parseArguments(json: string): object | undefined {
  try {
    const value: unknown = JSON.parse(json.trim() || "{}");
    return typeof value === "object" && value && !Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
