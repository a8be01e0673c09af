import type * as z from "zod/mini";
import type { ToolResult } from "../../../protocol/agent.ts";

/** A tool's output keeps this much of its start, and as much of its end. */
export const OUTPUT_EDGE_BYTES = 15_000;

export interface Tool<Input = unknown> {
  description: string;
  input: z.ZodMiniType<Input>;
  /** What it throws reaches the model as an error, so the message says what to try next. */
  run(input: Input, signal: AbortSignal): Promise<ToolResult | string>;
}

export function defineTool<Input>(tool: Tool<Input>): Tool {
  return tool;
}
