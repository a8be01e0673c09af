// OpenAI's Chat Completions API.
import { z } from "zod";
import { content, DataUrl, FunctionTool, known, resultPieces, textPart, type Wire } from "./wire.ts";

const Content = content(
  textPart("text"),
  z
    .object({ type: z.literal("image_url"), image_url: z.object({ url: DataUrl }) })
    .transform(({ image_url }) => image_url.url),
);

const Message = z.union([
  z.object({ role: z.enum(["system", "developer", "user"]), content: Content }).transform((message) => message.content),
  z
    .object({ role: z.literal("tool"), tool_call_id: z.string(), content: Content })
    .transform((message) => resultPieces(message.tool_call_id, message.content)),
]);

const Tool = z.object({ function: FunctionTool }).transform((tool) => tool.function);

export const chat: Wire = {
  path: "/v1/chat/completions",
  request: z
    .object({ messages: known(Message), tools: known(Tool) })
    .transform(({ messages, tools }) => ({ tools, pieces: messages })),
  ping: { choices: [] },
  reply(id, { name, input }) {
    const call = { index: 0, id, type: "function", function: { name, arguments: JSON.stringify(input) } };
    const choice = { index: 0, delta: { role: "assistant", tool_calls: [call] }, finish_reason: "tool_calls" };
    return [{ id, object: "chat.completion.chunk", choices: [choice] }, "[DONE]"];
  },
};
