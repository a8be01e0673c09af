import { Failure } from "../../core/failure.ts";
import type { ToolResult, ToolSpec } from "../../protocol/agent.ts";
import { type Call, mendCall } from "../../protocol/tool-calls.ts";
import type { WithHarness } from "../run/harness.ts";
import { ADAPTERS, type OutsideAgentName } from "./adapters/index.ts";
import { AgentEnded, type Launch, Life } from "./life.ts";

const MAX_CRASHES = 3;
const CAVEAT = "You run inside Drydock. Where the above names a tool that you were not given, do without it.";
const ENDED = "The program that runs your tools ended during this call, and is started again. Check what the call did.";

/**
 * Puts an outside agent where Drydock's own loop would be. The agent brings its system prompt and its tools.
 * The conversation stays the worker's, so the agent's process holds nothing that a new one would miss.
 */
export function outsideHarness(name: OutsideAgentName): WithHarness {
  const adapter = ADAPTERS[name];
  return async (channel, { model, keepsChanges }, signal, use) => {
    const offered = [...adapter.tools, ...(keepsChanges ? adapter.editingTools : [])];
    const modelId = model.slice(model.indexOf("/") + 1);
    const agent = new OutsideAgent({ channel, adapter, modelId, offered, signal });
    try {
      const { system, tools } = await agent.life.begin();
      await use({
        system: `${system}\n\n${CAVEAT}`,
        tools,
        asOurs: (call) => adapter.asOurs?.(call) ?? mendCall(call),
        async *run(calls) {
          for (const { toolName: name, input } of calls) {
            const objection = objectionTo({ name, input }, tools);
            yield objection ? { output: objection, isError: true } : await agent.run({ name, input });
          }
        },
      });
    } finally {
      agent.life.end();
    }
  };
}

/** An agent has more tools than it is allowed, and an argument that it ignores could mislead the rules. */
function objectionTo({ name, input }: Call, tools: ToolSpec[]): string | undefined {
  const tool = tools.find((candidate) => candidate.name === name);
  if (!tool) return `There is no tool "${name}". Use one of those that you were given.`;
  const takes = Object.keys(Object(tool.inputSchema.properties));
  const unknown = Object.keys(Object(input)).find((key) => !takes.includes(key));
  return unknown === undefined ? undefined : `${name} has no argument "${unknown}". It takes: ${takes.join(", ")}.`;
}

/** Runs calls in an agent's process, and starts another whenever that one cannot go on. */
class OutsideAgent {
  life: Life;
  private crashes = 0;

  constructor(private readonly launch: Launch) {
    this.life = new Life(launch);
  }

  async run(call: Call): Promise<ToolResult> {
    const { adapter } = this.launch;
    let result = await this.runOnce(call);
    const remedy = result.isError && adapter.remedy?.(call, result.output);
    if (remedy) result = await this.runOnce(remedy).then(() => this.runOnce(call));
    return adapter.tidy?.(result) ?? result;
  }

  private async runOnce(call: Call): Promise<ToolResult> {
    if (!this.life.isFit) {
      this.life.end();
      this.life = new Life(this.launch);
      await this.life.begin();
    }
    try {
      return await this.life.run(call);
    } catch (error) {
      // Commands run as the agent's own user, so one can kill it.
      if (!(error instanceof AgentEnded)) throw error;
      if (++this.crashes > MAX_CRASHES)
        throw new Failure(error.code, `${error.message}\nIt ended ${this.crashes} times. Try another agent.`);
      return { output: ENDED, isError: true };
    }
  }
}
