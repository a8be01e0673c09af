// What the agent loop and the worker say to each other on an `agent` stream.
import { z } from "zod";
import { Image } from "./task.ts";

/** The worker's first message on the `agent` stream. Each later one is a `Turn`. */
export interface Briefing {
  /** `provider/model`, which decides the tool that edits files. */
  model: string;
  /** Whether what the agent changes is kept. If not, it is offered no tool that edits. */
  keepsChanges: boolean;
}

/** The model's tool calls. None means that it has finished. */
export interface Turn {
  calls: { name: string; input: unknown }[];
}

export const ToolResult = z.object({ output: z.string().max(100_000), isError: z.boolean(), image: Image.optional() });
export type ToolResult = z.infer<typeof ToolResult>;

export const ToolSpec = z.object({
  name: z.string().regex(/^[\w-]{1,64}$/),
  description: z.string().max(4000),
  inputSchema: z.record(z.string(), z.unknown()),
});
export type ToolSpec = z.infer<typeof ToolSpec>;

export const AgentMessage = z.discriminatedUnion("type", [
  z.object({ type: z.literal("begin"), system: z.string().max(100_000), tools: z.array(ToolSpec).max(128) }),
  z.object({ type: z.literal("ask_model") }),
  ToolResult.extend({ type: z.literal("tool_result") }).describe("One for each call of the turn, in order."),
]);
export type AgentMessage = z.infer<typeof AgentMessage>;
