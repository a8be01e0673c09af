import { hash } from "node:crypto";
import type { LanguageModelV3FilePart } from "@ai-sdk/provider";
import type { Message } from "./reply.ts";

const LEFT_OUT = "[An image was here. This model cannot be shown it.]";
const MOVED = "[The image is in the next message.]";
const MAX_TRIED_SINGLY = 8;

/**
 * Providers do not say which image they refuse. These are the sets to leave out, by id, the likeliest first:
 * of too many, the oldest; otherwise one that has come since the model's last reply.
 */
export function imageSuspects(messages: Message[], leftOut: string[], areTooMany: boolean): string[][] {
  const shownIn = (part: Message[]): string[] =>
    [...new Set(part.flatMap(imagesIn).map(idOf))].filter((id) => !leftOut.includes(id));
  const all = shownIn(messages);
  const fresh = shownIn(messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1));
  const likely = areTooMany
    ? [all.slice(0, all.length / 2), all.slice(0, -1)]
    : [...(fresh.length ? fresh : all).slice(-MAX_TRIED_SINGLY).map((id) => [id]), fresh];
  const distinct = new Map([...likely, all].map((ids) => [ids.join(), ids]));
  return [...distinct.values()].filter((ids) => ids.length).map((ids) => [...leftOut, ...ids]);
}

export function withoutImages(messages: Message[], ids: string[]): Message[] {
  const kept = <Part extends { type: string }>(part: Part): Part | { type: "text"; text: string } =>
    "data" in part && ids.includes(idOf(part)) ? { type: "text", text: LEFT_OUT } : part;
  return messages.map((message) => {
    if (message.role === "user") return { ...message, content: message.content.map(kept) };
    if (message.role !== "tool") return message;
    const content = message.content.map((part) =>
      part.type === "tool-result" && part.output.type === "content"
        ? { ...part, output: { ...part.output, value: part.output.value.map(kept) } }
        : part,
    );
    return { ...message, content };
  });
}

/** For APIs whose tool results are text alone. Their packages would send an image as pages of base64. */
export function withImagesFromUser(messages: Message[]): Message[] {
  return messages.flatMap((message): Message | Message[] => {
    if (message.role !== "tool") return message;
    const { rest, images } = takeImages(message);
    if (!images.length) return rest;
    return [rest, { role: "user", content: [{ type: "text", text: "The images from those tool calls:" }, ...images] }];
  });
}

function imagesIn(message: Message): LanguageModelV3FilePart[] {
  if (message.role === "tool") return takeImages(message).images;
  return message.role === "user" ? message.content.filter((part) => part.type === "file") : [];
}

function idOf({ data }: { data: unknown }): string {
  return hash("sha256", String(data)).slice(0, 12);
}

/** Turns each result into plain text, with a note where an image was. */
function takeImages(message: Extract<Message, { role: "tool" }>): { rest: Message; images: LanguageModelV3FilePart[] } {
  const images: LanguageModelV3FilePart[] = [];
  const content = message.content.map((part) => {
    if (part.type !== "tool-result" || part.output.type !== "content") return part;
    const lines = part.output.value.map((piece) => {
      if (piece.type === "text") return piece.text;
      if ("data" in piece) images.push({ type: "file", mediaType: piece.mediaType, data: piece.data });
      return MOVED;
    });
    return { ...part, output: { type: "text", value: lines.join("\n") } as const };
  });
  return { rest: { ...message, content }, images };
}
