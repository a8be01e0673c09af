import { createHash } from "node:crypto";
import type { Message } from "./reply.ts";

/**
 * Makes one model's calls fit another: ids of the right form that are used once, names that an API takes, and each
 * turn's results in one message. A turn depends on none after it, so the request's beginning stays the same.
 */
export function withValidCalls(messages: Message[], validId: RegExp): Message[] {
  const used = new Set<string>();
  /** For each id in the latest turn, what its calls are now called. */
  const unanswered = new Map<string, string[]>();
  const fitted: Message[] = [];

  function idForCall(given: string): string {
    const id = validId.test(given) && !used.has(given) ? given : digest(`${given} ${used.size}`);
    used.add(id);
    unanswered.set(given, [...(unanswered.get(given) ?? []), id]);
    return id;
  }

  for (const message of messages) {
    if (message.role === "assistant") {
      unanswered.clear();
      const content = message.content.map((part) =>
        part.type === "tool-call"
          ? { ...part, toolCallId: idForCall(part.toolCallId), toolName: validName(part.toolName) }
          : part,
      );
      fitted.push({ ...message, content });
    } else if (message.role === "tool") {
      const content = message.content.map((part) => {
        if (part.type !== "tool-result") return part;
        const toolCallId = unanswered.get(part.toolCallId)?.shift() ?? part.toolCallId;
        // Bedrock and Anthropic refuse blank text.
        const { output } = part;
        const isBlank = (output.type === "text" || output.type === "error-text") && !/\S/.test(output.value);
        return {
          ...part,
          toolCallId,
          toolName: validName(part.toolName),
          output: isBlank ? { ...output, value: "(no output)" } : output,
        };
      });
      const previous = fitted.at(-1);
      if (previous?.role === "tool") previous.content.push(...content);
      else fitted.push({ ...message, content });
    } else fitted.push(message);
  }
  return fitted;
}

/** Nine letters and digits is the one form that every provider takes. */
function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 9);
}

/** A model may call a tool that does not exist, by any name. */
function validName(name: string): string {
  return name.replace(/[^\w-]/g, "_").slice(0, 64) || "_";
}
