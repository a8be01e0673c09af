import { createHash } from "node:crypto";
import type { LanguageModelV3CallOptions, LanguageModelV3FunctionTool } from "@ai-sdk/provider";
import type { RequestShape } from "../../protocol/events.ts";
import { type Dialect, dialectOf } from "./dialects.ts";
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
  if (shape.withoutImages) prompt = withoutImages(prompt);
  else if (!dialect.takesImagesFromTools) prompt = withImagesFromUser(prompt);
  if (dialect.needsReasoning) prompt = withReasoningField(prompt);
  if (dialect.cache) prompt = withCacheMarkers(prompt, dialect.cache);
  return {
    prompt,
    tools: tools?.length ? tools : undefined,
    maxOutputTokens: shape.maxOutputTokens ?? (dialect.needsOutputLimit ? dialect.outputTokens : undefined),
    providerOptions: dialect.options?.(cacheKeyOf(messages)),
  };
}

/**
 * Marks three of the four places allowed: the end of the system prompt, which other tasks share; where the last
 * request ended, since providers look back only 20 blocks for it; and the end of this one.
 */
function withCacheMarkers(messages: Message[], { marker, systemOnly }: NonNullable<Dialect["cache"]>): Message[] {
  const lastOf = (role: Message["role"]): number => messages.findLastIndex((message) => message.role === role);
  const places = [lastOf("system"), ...(systemOnly ? [] : [lastOf("assistant") - 1, messages.length - 1])];
  return messages.map((message, index) =>
    places.includes(index) ? { ...message, providerOptions: { ...message.providerOptions, ...marker } } : message,
  );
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
