import { Failure } from "../../core/failure.ts";
import type { Briefing, ToolResult, ToolSpec } from "../../protocol/agent.ts";
import { type Call, mendCall } from "../../protocol/tool-calls.ts";
import type { Channel } from "../sandbox/channel.ts";
import { ADAPTERS, type OutsideAgentName } from "./adapters/index.ts";
import { AgentEnded, type Launch, Life } from "./life.ts";
import { houseRules } from "./prompt.ts";

const MAX_CRASHES = 3;
const ENDED = "The program that runs your tools ended during this call, and is started again. Check what the call did.";

interface SandboxLoop {
  system: string;
  tools: ToolSpec[];
  mend(call: Call): Call;
  start(calls: Call[]): Promise<void>;
  nextResult(): Promise<ToolResult>;
}

/**
 * Puts an outside agent where Drydock's own loop would be. The agent brings its system prompt and its tools.
 * The conversation stays the worker's, so the agent's process holds nothing that a new one would miss.
 */
export async function withOutsideLoop<Value>(
  name: OutsideAgentName,
  channel: Channel,
  briefing: Briefing,
  signal: AbortSignal,
  serve: (loop: SandboxLoop) => Promise<Value>,
): Promise<Value> {
  const adapter = ADAPTERS[name];
  const offered = [...adapter.tools, ...(briefing.keepsChanges ? adapter.editingTools : [])];
  const modelId = briefing.model.slice(briefing.model.indexOf("/") + 1);
  const agent = new OutsideAgent({ channel, adapter, modelId, offered, signal });
  try {
    const { system, tools } = await agent.life.begin();
    const waiting: Call[] = [];
    return await serve({
      system: `${system}\n\n${houseRules(briefing)}`,
      tools,
      mend: (call) => adapter.asOurs?.(call) ?? mendCall(call),
      start: async (calls) => void waiting.push(...calls),
      async nextResult() {
        const call = waiting.shift() as Call;
        const objection = objectionTo(call, tools);
        return objection ? { output: objection, isError: true } : agent.run(call);
      },
    });
  } finally {
    agent.life.end();
  }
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
    return adapter.failure?.test(result.output) ? { ...result, isError: true } : result;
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
