// Anthropic's Messages API.
import { z } from "zod";
import { content, FunctionTool, known, type Piece, resultPieces, textPart, type Wire } from "./wire.ts";

const Text = textPart("text");

const InlineImage = z
  .object({
    type: z.literal("image"),
    source: z.object({ type: z.literal("base64"), media_type: z.string(), data: z.string() }),
  })
  .transform(({ source }): Piece => ({ image: { mediaType: source.media_type, data: source.data } }));

const Result = z
  .object({
    type: z.literal("tool_result"),
    tool_use_id: z.string(),
    content: content(Text, InlineImage).default([]),
    is_error: z.boolean().optional(),
  })
  .transform((result) => resultPieces(result.tool_use_id, result.content, result.is_error));

const Message = z
  .object({ role: z.enum(["system", "user"]), content: content(Text, InlineImage, Result) })
  .transform((message) => message.content);

const Tool = z.preprocess((tool) => ({ ...Object(tool), parameters: Object(tool).input_schema }), FunctionTool);

/** The context is the worker's concern. Given zero, Claude Code would count for itself, and stop when it seems full. */
const usage = { input_tokens: 1, output_tokens: 1 };

export const messages: Wire = {
  path: "/v1/messages",
  request: z
    .object({ system: content(Text), messages: known(Message), tools: known(Tool) })
    .transform(({ system, messages, tools }) => ({ tools, pieces: [...system, ...messages] })),
  ping: { type: "ping" },
  reply: (id, { name, input }) => [
    {
      type: "message_start",
      message: { id: `msg_${id}`, type: "message", role: "assistant", model: "drydock", content: [], usage },
    },
    { type: "content_block_start", index: 0, content_block: { type: "tool_use", id, name, input: {} } },
    { type: "content_block_delta", index: 0, delta: { type: "input_json_delta", partial_json: JSON.stringify(input) } },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: "tool_use", stop_sequence: null }, usage },
    { type: "message_stop" },
  ],
};
