import { imageDimensionsFromData } from "image-dimensions";
import * as z from "zod/mini";
import type { ToolResult } from "../../../protocol/agent.ts";
import { MAX_IMAGE_BYTES } from "../../../protocol/task-rules.ts";
import { readFile } from "./files.ts";
import { defineTool, OUTPUT_EDGE_BYTES, Path } from "./tool.ts";

const MAX_LINES = 2000;
const MAX_LINE_LENGTH = 2000;
const MAX_IMAGE_PIXELS = 8000;

/** The kinds of image that providers take, and what a whole one of each holds. */
const IS_WHOLE = {
  png: (bytes: Buffer) => bytes.includes("IEND"),
  jpeg: (bytes: Buffer) => bytes.lastIndexOf("\xFF\xD9", -1, "latin1") > bytes.lastIndexOf("\xFF\xDA", -1, "latin1"),
  gif: (bytes: Buffer) => bytes.at(-1) === 0x3b,
  webp: (bytes: Buffer) => bytes.readUInt32LE(4) + 8 <= bytes.length,
};

const lineCount = z.optional(z.number().check(z.minimum(0)));

export const read = defineTool({
  description: "Shows an image, or a text file with line numbers. offset is the first line, limit how many.",
  input: z.strictObject({ path: Path, offset: lineCount, limit: lineCount }),
  effect: "none",

  async run({ path, offset, limit }) {
    const content = await readFile(path);
    if (content.includes(0)) return showImage(path, content);
    if (!content.length) return "(empty file)";
    const lines = content
      .toString()
      .replace(/^\uFEFF|\r?\n$/g, "")
      .split(/\r?\n/);
    const first = Math.floor(offset ?? 0) || 1;
    if (first > lines.length) throw new Error(`${path} has only ${lines.length} lines. Use a smaller offset.`);

    let output = "";
    let next = first;
    for (const line of lines.slice(first - 1, first - 1 + (limit || MAX_LINES))) {
      if (output.length > 3 * OUTPUT_EDGE_BYTES) break;
      output += `${next++}\t${line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH)}… [cut]` : line}\n`;
    }
    return next > lines.length ? output : `${output}[${lines.length} lines in all. Go on with offset ${next}.]`;
  },
});

/** An image that a provider refuses would stay in the conversation and fail every later call, so it is checked here. */
function showImage(path: string, content: Buffer): ToolResult {
  const { type, width = 0, height = 0 } = imageDimensionsFromData(content) ?? {};
  if (!type || type === "avif" || type === "heic") {
    throw new Error(`${path} is binary (${content.length} bytes), and no PNG, JPEG, GIF or WebP. Use the shell on it.`);
  }
  if (!width || !height || !IS_WHOLE[type](content)) throw new Error(`${path} is a damaged image. Make it again.`);
  if (content.length > MAX_IMAGE_BYTES || Math.max(width, height) > MAX_IMAGE_PIXELS) {
    throw new Error(
      `${path} is too large to show: ${width}x${height}, ${content.length} bytes. ` +
        `Read a copy of at most ${MAX_IMAGE_PIXELS} pixels a side and ${MAX_IMAGE_BYTES >> 20} MB.`,
    );
  }
  return {
    output: `${path}: ${width}x${height} ${type.toUpperCase()}`,
    isError: false,
    image: { mediaType: `image/${type}`, data: content.toString("base64") },
  };
}
