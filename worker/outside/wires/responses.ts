// OpenAI's Responses API.
import { z } from "zod";
import type { ToolSpec } from "../../../protocol/agent.ts";
import { content, DataUrl, FunctionTool, known, resultPieces, ToolHead, textPart, type Wire } from "./wire.ts";

/** Codex gives this tool bare text, which only OpenAI's models can send. Ours get a function with one argument. */
const FREEFORM = "apply_patch";

const FreeformTool = ToolHead.extend({
  name: z.literal(FREEFORM),
  format: z.object({ definition: z.string() }),
}).transform(
  ({ name, format }): ToolSpec => ({
    name,
    description: `Edits files. The input follows this grammar:\n${format.definition}`,
    inputSchema: { type: "object", properties: { input: { type: "string" } }, required: ["input"] },
  }),
);

const Content = content(
  textPart("input_text"),
  z.object({ type: z.literal("input_image"), image_url: DataUrl }).transform(({ image_url }) => image_url),
);

const Item = z.union([
  z.object({ role: z.enum(["system", "developer", "user"]), content: Content }).transform((item) => item.content),
  z
    .object({ type: z.enum(["function_call_output", "custom_tool_call_output"]), call_id: z.string(), output: Content })
    .transform(({ call_id, output }) => resultPieces(call_id, output)),
]);

export const responses: Wire = {
  path: "/v1/responses",
  request: z
    .object({ input: known(Item), tools: known(z.union([FunctionTool, FreeformTool])) })
    .transform(({ input, tools }) => ({ tools, pieces: input })),
  ping: { type: "response.in_progress" },
  reply(id, { name, input }) {
    const item =
      name === FREEFORM
        ? { type: "custom_tool_call", input: String(Object(input).input) }
        : { type: "function_call", arguments: JSON.stringify(input) };
    return [
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", output_index: 0, item: { ...item, name, call_id: id } },
      { type: "response.completed", response: { id, usage: { input_tokens: 0, output_tokens: 0, total_tokens: 0 } } },
    ];
  },
};
