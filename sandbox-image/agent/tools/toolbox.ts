import * as z from "zod/mini";
import en from "zod/v4/locales/en.js";
import type { ToolResult, ToolSpec } from "../../../protocol/agent.ts";
import { edit, read, write } from "./files.ts";
import { search } from "./search.ts";
import { shell } from "./shell.ts";
import { OUTPUT_EDGE_BYTES } from "./tool.ts";

z.config(en());

const tools = new Map(Object.entries({ shell, read, write, edit, search }));

export function toolSpecs(): ToolSpec[] {
  return Array.from(tools, ([name, { description, input }]) => {
    const { $schema: _, ...inputSchema } = z.toJSONSchema(input, { io: "input" });
    return { name, description, inputSchema };
  });
}

/** Never throws: a mistake comes back as a result that the model can act on. */
export async function runTool(name: string, input: unknown, signal: AbortSignal): Promise<ToolResult> {
  try {
    const tool = tools.get(name);
    if (!tool) throw new Error(`There is no tool "${name}". Use one of: ${[...tools.keys()].join(", ")}.`);
    const parsed = z.safeParse(tool.input, input);
    if (!parsed.success) throw new Error(`Mend the arguments and call it again.\n${z.prettifyError(parsed.error)}`);
    const result = await tool.run(parsed.data, signal);
    return typeof result === "string" ? { output: result, isError: false } : result;
  } catch (error) {
    return { output: (error as Error).message.slice(0, OUTPUT_EDGE_BYTES), isError: true };
  }
}
