import type { LanguageModelV3FilePart } from "@ai-sdk/provider";
import type { Message } from "./reply.ts";

const LEFT_OUT = "[An image was here. This model cannot be shown it.]";
const MOVED = "[The image is in the next message.]";

export function hasImages(messages: Message[]): boolean {
  return messages.some((message) =>
    message.role === "tool"
      ? takeImages(message, "").images.length > 0
      : message.role === "user" && message.content.some(({ type }) => type === "file"),
  );
}

export function withoutImages(messages: Message[]): Message[] {
  return messages.map((message) => {
    if (message.role === "tool") return takeImages(message, LEFT_OUT).rest;
    if (message.role !== "user") return message;
    const content = message.content.map((part) =>
      part.type === "file" ? ({ type: "text", text: LEFT_OUT } as const) : part,
    );
    return { ...message, content };
  });
}

/** For APIs whose tool results are text alone. Their packages would send an image as pages of base64. */
export function withImagesFromUser(messages: Message[]): Message[] {
  return messages.flatMap((message): Message | Message[] => {
    if (message.role !== "tool") return message;
    const { rest, images } = takeImages(message, MOVED);
    if (!images.length) return rest;
    return [rest, { role: "user", content: [{ type: "text", text: "The images from those tool calls:" }, ...images] }];
  });
}

/** Turns each result into plain text, with `note` where an image was. */
function takeImages(
  message: Extract<Message, { role: "tool" }>,
  note: string,
): { rest: Message; images: LanguageModelV3FilePart[] } {
  const images: LanguageModelV3FilePart[] = [];
  const content = message.content.map((part) => {
    if (part.type !== "tool-result" || part.output.type !== "content") return part;
    const lines = part.output.value.map((piece) => {
      if (piece.type === "text") return piece.text;
      if ("data" in piece) images.push({ type: "file", mediaType: piece.mediaType, data: piece.data });
      return note;
    });
    return { ...part, output: { type: "text", value: lines.join("\n") } as const };
  });
  return { rest: { ...message, content }, images };
}
