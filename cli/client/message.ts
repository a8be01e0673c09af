// What the user has to say to an agent: words from arguments, a file or stdin, and images.
import { createReadStream } from "node:fs";
import { Failure, messageOf } from "../../core/failure.ts";
import type { Image, Mode, NewMessage } from "../../protocol/task.ts";
import { MAX_IMAGE_BYTES, MAX_PROMPT_CHARACTERS } from "../../protocol/task-rules.ts";

export interface MessageOptions {
  file?: string;
  image?: string[];
  mode?: Mode;
}

/** More than the longest prompt can take. The server counts the characters. */
const MAX_PROMPT_BYTES = 4 * MAX_PROMPT_CHARACTERS;
const BYTE_ORDER_MARKS: Record<string, string> = { fffe: "utf-16le", feff: "utf-16be" };

export async function readMessage(words: string[], { file, image, mode }: MessageOptions): Promise<NewMessage> {
  const typed = words.join(" ") === "-" ? "" : words.join(" ");
  // With words given, stdin is left alone: in a script it may never end, or be meant for the next command.
  const source = file ?? (!typed && (words[0] === "-" || !process.stdin.isTTY) ? "-" : undefined);
  const prompt = [typed, source && (await readText(source))].filter(Boolean).join("\n\n");
  if (!prompt.trim())
    throw new Failure("usage", "The prompt is empty. Give it as arguments, with --file, or on stdin.");
  return { prompt, mode, images: image && (await Promise.all(image.map(readImage))) };
}

async function readText(path: string): Promise<string> {
  const bytes = await readUpTo(MAX_PROMPT_BYTES, path, "a prompt");
  try {
    const encoding = BYTE_ORDER_MARKS[bytes.toString("hex", 0, 2)] ?? "utf-8";
    return new TextDecoder(encoding, { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n").trimEnd();
  } catch {
    throw new Failure("bad_file", `${nameOf(path)} is not UTF-8 text. Save it as UTF-8.`);
  }
}

async function readImage(path: string): Promise<Image> {
  const [{ Image }, { fileTypeFromBuffer }] = await Promise.all([
    import("../../protocol/task.ts"),
    import("file-type"),
  ]);
  const bytes = await readUpTo(MAX_IMAGE_BYTES, path, "an image");
  const mediaType = (await fileTypeFromBuffer(bytes))?.mime;
  const { data, error } = Image.safeParse({ mediaType, data: bytes.toString("base64") });
  if (data) return data;
  throw new Failure("bad_file", `${nameOf(path)}: ${error.issues[0]?.message}`);
}

async function readUpTo(maxBytes: number, path: string, purpose: string): Promise<Buffer> {
  const pieces: Buffer[] = [];
  let length = 0;
  try {
    for await (const piece of path === "-" ? process.stdin : createReadStream(path)) {
      pieces.push(piece);
      length += piece.length;
      if (length > maxBytes) break;
    }
  } catch (error) {
    throw new Failure("bad_file", `Cannot read ${nameOf(path)} (${messageOf(error)}).`);
  }
  if (length <= maxBytes) return Buffer.concat(pieces);
  throw new Failure(
    "bad_file",
    `${nameOf(path)} is too large for ${purpose}: over ${maxBytes.toLocaleString("en")} bytes.`,
  );
}

function nameOf(path: string): string {
  return path === "-" ? "The input" : path;
}
