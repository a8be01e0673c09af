import { createHash } from "node:crypto";
import type { LanguageModelV3CallOptions, LanguageModelV3FunctionTool } from "@ai-sdk/provider";
import type { RequestShape } from "../../protocol/events.ts";
import { withCacheMarkers } from "./cache-markers.ts";
import { dialectOf } from "./dialects.ts";
import { withImagesFromUser, withoutImages } from "./images.ts";
import type { Endpoint } from "./providers.ts";
import { withOwnReasoning, withReasoningField } from "./reasoning.ts";
import type { Message } from "./reply.ts";
import { withValidCalls } from "./tool-calls.ts";

export interface Prompt {
  messages: Message[];
  tools?: LanguageModelV3FunctionTool[];
  shape?: RequestShape;
}

/** Fits a history, whoever wrote it, to this model. The same prompt always gives the same call, and is not changed. */
export function callFor(endpoint: Endpoint, { messages, tools, shape = {} }: Prompt): LanguageModelV3CallOptions {
  const dialect = dialectOf(endpoint);
  let prompt = withValidCalls(withOwnReasoning(messages, endpoint.model, shape.reasoningSince), dialect.callId);
  if (shape.withoutImages) prompt = withoutImages(prompt, shape.withoutImages);
  if (!dialect.takesImagesFromTools) prompt = withImagesFromUser(prompt);
  if (dialect.needsReasoning) prompt = withReasoningField(prompt);
  if (dialect.needsTurns) prompt = withTurns(prompt);
  if (dialect.cache && !shape.withoutCacheMarkers) prompt = withCacheMarkers(prompt, dialect.cache);
  const offered = dialect.isStrictByDefault ? tools?.map((tool) => ({ strict: false, ...tool })) : tools;
  return {
    prompt,
    tools: offered?.length ? offered : undefined,
    maxOutputTokens: shape.maxOutputTokens ?? (dialect.needsOutputLimit ? dialect.outputTokens : undefined),
    providerOptions: dialect.options?.(cacheKeyOf(messages)),
  };
}

/** An answer to a question follows a tool's result, and a summary follows the prompt, so the model gets a word between. */
function withTurns(messages: Message[]): Message[] {
  return messages.flatMap((message, index): Message[] => {
    const before = messages[index - 1]?.role;
    const isOutOfTurn = message.role === "user" && (before === "user" || before === "tool");
    return isOutOfTurn ? [{ role: "assistant", content: [{ type: "text", text: "Noted." }] }, message] : [message];
  });
}

/** The system prompt and the first request stay the same through a conversation. */
function cacheKeyOf(messages: Message[]): string {
  const opening = messages
    .slice(0, 2)
    .flatMap(({ content }) =>
      typeof content === "string" ? content : content.map((part) => (part.type === "text" ? part.text : "")),
    );
  return createHash("sha256").update(opening.join("\n")).digest("hex").slice(0, 32);
}
