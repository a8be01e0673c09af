import type { Item } from "./context.ts";
import { textOfOutput } from "./entries.ts";

/** Keeps both ends, since a command's verdict comes last. */
export function clipText(text: string, length: number): string {
  if (text.length <= length) return text;
  const [head, tail] = [text.slice(0, length >> 1), text.slice(text.length - (length >> 1))];
  return `${head}\n[… ${text.length - head.length - tail.length} characters cut …]\n${tail}`.toWellFormed();
}

/** Shortens every long text, and drops tools' images. What a person said stays whole. */
export function clipMessage({ message, isRequest }: Item, length: number): Item["message"] {
  const clipped = (value: unknown): unknown =>
    JSON.parse(JSON.stringify(value, (_key, part) => (typeof part === "string" ? clipText(part, length) : part)));
  const clipProse = <Part extends { type: string; text?: string }>(part: Part): Part =>
    part.type === "text" ? { ...part, text: clipText(part.text ?? "", length) } : part;

  switch (message.role) {
    case "user":
      return isRequest ? message : { ...message, content: message.content.map(clipProse) };
    case "assistant":
      return {
        ...message,
        content: message.content.map((part) =>
          part.type === "tool-call" ? { ...part, input: clipped(part.input) } : clipProse(part),
        ),
      };
    case "tool":
      return {
        ...message,
        content: message.content.map((part) => {
          if (part.type !== "tool-result") return part;
          const type = part.output.type === "error-text" ? "error-text" : "text";
          return { ...part, output: { type, value: clipText(textOfOutput(part.output), length) } };
        }),
      };
  }
}
