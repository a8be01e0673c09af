import * as z from "zod/mini";
import type { ToolResult } from "../../../protocol/agent.ts";

/** A tool's output keeps this much of its start, and as much of its end. */
export const OUTPUT_EDGE_BYTES = 15_000;
export const MAX_SECONDS = 1800;

/** Text that becomes an argument of a program. */
export const Argument = z.string().check(z.refine((text) => !text.includes("\0"), "Leave out the NUL character"));
export const Path = Argument.check(z.refine((path) => path.length > 0 && path.length < 4096, "Give a file's path"));

export interface Tool<Input = unknown> {
  description: string;
  input: z.ZodMiniType<Input>;
  /** Calls with none run side by side. Those that edit take turns, with other agents' too. */
  effect: "none" | "edits" | "any";
  /** What it throws reaches the model as an error, so the message says what to try next. */
  run(input: Input, signal: AbortSignal): Promise<ToolResult | string>;
}

export function defineTool<Input>(tool: Tool<Input>): Tool {
  return tool;
}

export function withEnding(output: string, ending: string): string {
  return `${output}${/[^\n]$/.test(output) ? "\n" : ""}[${ending}]`;
}
