import * as z from "zod/mini";
import en from "zod/v4/locales/en.js";
import type { Briefing, ToolResult, ToolSpec } from "../../../protocol/agent.ts";
import type { Call } from "../../../protocol/tool-calls.ts";
import { applyPatch } from "./apply-patch.ts";
import { processTool } from "./background.ts";
import { edit, write } from "./edit.ts";
import { read } from "./read.ts";
import { glob, search } from "./search.ts";
import { shell } from "./shell.ts";
import { OUTPUT_EDGE_BYTES, type Tool } from "./tool.ts";

const MAX_SIDE_BY_SIDE = 8;
const TRAINED_ON_PATCHES = /\bgpt-(4\.1|[5-9]|oss)|codex/i;

const TOOLS = new Map(
  Object.entries({ shell, process: processTool, read, search, glob, write, edit, apply_patch: applyPatch }),
);

/** Made at the start, which a spare sandbox has behind it when its task comes. */
const OFFERS = Array.from(TOOLS, ([name, tool]) => {
  const { type, properties, required } = z.toJSONSchema(tool.input, { io: "input" });
  return { tool, spec: { name, description: tool.description, inputSchema: { type, properties, required } } };
});

type Role = Pick<Briefing, "model" | "keepsChanges">;

/** A model is offered one way to edit. The other works too, since another model may take over the conversation. */
export function toolSpecs({ model, keepsChanges }: Role): ToolSpec[] {
  const editors: Tool[] = TRAINED_ON_PATCHES.test(model) ? [applyPatch] : [write, edit];
  return OFFERS.filter(({ tool }) => tool.effect !== "edits" || (keepsChanges && editors.includes(tool))).map(
    ({ spec }) => spec,
  );
}

/** Yields one result for each call, in order. Neighbours that only read run side by side. */
export async function* runTools(calls: Call[], role: Role, signal: AbortSignal): AsyncGenerator<ToolResult> {
  const reading: Promise<ToolResult>[] = [];
  for (const call of calls) {
    const onlyReads = TOOLS.get(call.name)?.effect === "none";
    if (!onlyReads || reading.length === MAX_SIDE_BY_SIDE) yield* reading.splice(0);
    if (onlyReads) reading.push(runTool(call, role, signal));
    else yield runTool(call, role, signal);
  }
  yield* reading;
}

/** Never throws: a mistake comes back as a result that the model can act on. */
async function runTool({ name, input }: Call, role: Role, signal: AbortSignal): Promise<ToolResult> {
  try {
    const tool = TOOLS.get(name);
    if (!tool) {
      const names = toolSpecs(role).map((spec) => spec.name);
      throw new Error(`There is no tool "${name}". Use one that you were given, such as ${names.join(", ")}.`);
    }
    if (tool.effect === "edits" && !role.keepsChanges) {
      throw new Error("No change is kept in this run. Describe it in your reply instead.");
    }
    const parsed = z.safeParse(tool.input, input, { error: en().localeError });
    if (!parsed.success) throw new Error(`Mend the arguments and call it again.\n${z.prettifyError(parsed.error)}`);
    const run = (): Promise<ToolResult | string> => {
      signal.throwIfAborted();
      return tool.run(parsed.data, signal);
    };
    const result = await (tool.effect === "edits" ? afterOtherEdits(run) : run());
    return typeof result === "string" ? { output: result, isError: false } : result;
  } catch (error) {
    return { output: (error as Error).message.slice(0, OUTPUT_EDGE_BYTES), isError: true };
  }
}

let lastEdit: Promise<unknown> = Promise.resolve();

/** An edit reads a file and writes it back, so two agents' edits of one file must not interleave. */
function afterOtherEdits<Value>(work: () => Promise<Value>): Promise<Value> {
  const result = lastEdit.then(work, work);
  lastEdit = result;
  return result;
}
