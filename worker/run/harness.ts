import type { ToolCall } from "../../core/models/reply.ts";
import { AgentMessage, type Briefing, type ToolResult, type ToolSpec, type Turn } from "../../protocol/agent.ts";
import { jsonLine } from "../../protocol/json-lines.ts";
import { type Call, mendCall } from "../../protocol/tool-calls.ts";
import type { Channel } from "../sandbox/channel.ts";
import { brokeProtocol } from "../sandbox/untrusted.ts";

/** An agent's loop in a sandbox, as the worker sees it: Drydock's own, or an outside one. */
export interface Harness {
  system: string;
  tools: ToolSpec[];
  /** Yields one result for each call, in order. */
  run(calls: ToolCall[]): AsyncIterable<ToolResult>;
  /** A call as one of Drydock's own tools, where there is one like it. Rules and people see this. */
  asOurs(call: Call): Call;
}

/** The loop lasts as long as `use`, and whatever it is running ends with it. */
export type WithHarness = (
  channel: Channel,
  briefing: Briefing,
  signal: AbortSignal,
  use: (harness: Harness) => Promise<void>,
) => Promise<void>;

export const withOwnHarness: WithHarness = (channel, briefing, signal, use) =>
  channel.exchange("agent", Number.POSITIVE_INFINITY, signal, async (stream) => {
    const incoming = channel.messages(stream, AgentMessage);
    const expect = async <Type extends AgentMessage["type"]>(
      type: Type,
    ): Promise<Extract<AgentMessage, { type: Type }>> => {
      const { value } = await incoming.next();
      if (value.type !== type) throw brokeProtocol(`${value.type} in place of ${type}`);
      return value as Extract<AgentMessage, { type: Type }>;
    };

    stream.write(jsonLine(briefing));
    const { system, tools } = await expect("begin");
    await use({
      system,
      tools,
      asOurs: mendCall,
      async *run(given) {
        await expect("ask_model");
        const calls = given.map(({ toolName, input }) => mendCall({ name: toolName, input }));
        stream.write(jsonLine({ calls } satisfies Turn));
        for (const _ of calls) yield await expect("tool_result");
      },
    });
  });
