import type { SharedV3ProviderOptions } from "@ai-sdk/provider";
import type { Message } from "./reply.ts";

/** For a model that caches only what is marked. */
export interface CacheStyle {
  mark(message: Message): Message;
  systemOnly?: boolean;
}

const EPHEMERAL = { cache_control: { type: "ephemeral" } };

/**
 * Marks three of the four places allowed: the end of the system prompt, which other tasks share; where the last
 * request ended, since providers look back only 20 blocks for it; and the end of this one.
 */
export function withCacheMarkers(messages: Message[], { mark, systemOnly }: CacheStyle): Message[] {
  const lastOf = (role: Message["role"]): number => messages.findLastIndex((message) => message.role === role);
  const places = [lastOf("system"), ...(systemOnly ? [] : [lastOf("assistant") - 1, messages.length - 1])];
  return messages.map((message, index) => (places.includes(index) ? mark(message) : message));
}

/** For a package that finds the place in a message by itself. */
export function onMessage(marker: SharedV3ProviderOptions): CacheStyle["mark"] {
  return (message) => ({ ...message, providerOptions: { ...message.providerOptions, ...marker } });
}

/**
 * As OpenRouter's own client marks Claude's requests: on the last part of a prompt, but on a tool's message itself.
 * The package sends a lone text as a string, which can hold no marker, so that content is given here.
 */
export function inChatFormat(message: Message): Message {
  const asPart = (text: string) => ({ openaiCompatible: { content: [{ type: "text", text, ...EPHEMERAL }] } });
  if (message.role === "system") return { ...message, providerOptions: asPart(message.content) };
  const [last, ...others] = message.content.toReversed();
  if (!last || message.role === "assistant") return message;
  const providerOptions = last.type === "text" && !others.length ? asPart(last.text) : { openaiCompatible: EPHEMERAL };
  return { ...message, content: [...message.content.slice(0, -1), { ...last, providerOptions }] } as Message;
}
