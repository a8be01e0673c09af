import type { LanguageModelV3FunctionTool } from "@ai-sdk/provider";
import { Failure } from "../../core/failure.ts";
import type { Message } from "../../core/models/reply.ts";
import { AgentMessage, type Briefing, type Turn } from "../../protocol/agent.ts";
import { jsonLine } from "../../protocol/json-lines.ts";
import type { Journal } from "../jobs/journal.ts";
import { brokeProtocol, type Channel } from "../sandbox/channel.ts";
import type { Assignment } from "./assignment.ts";
import type { Conversation } from "./conversation.ts";
import type { Gateway } from "./gateway.ts";
import { OpenTurn } from "./open-turn.ts";

const MAX_FRUITLESS_REPLIES = 4;
const CUT_OFF = "Your reply was cut off at the output limit. Go on, more briefly.";

export interface AgentContext {
  channel: Channel;
  briefing: Briefing;
  assignment: Assignment;
  conversation: Conversation;
  gateway: Gateway;
  journal: Journal;
}

/** Serves the agent loop in a sandbox until the model has answered all that was said to it, or has to pause. */
export function runAgent(context: AgentContext, signal: AbortSignal): Promise<void> {
  const { channel, briefing, assignment } = context;
  return channel.exchange("agent", Number.POSITIVE_INFINITY, signal, async (stream) => {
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
    const preamble: Preamble = {
      system: { role: "system", content: `${system}\n\n${assignment.guidance}` },
      tools: [...tools, ...assignment.tools.map(({ spec }) => spec)].map((tool) => ({ type: "function", ...tool })),
    };
    for (;;) {
      await expect("ask_model");
      const turn = await nextTurn(context, preamble, signal);
      const calls = turn?.runnable.map(({ toolName, input }) => ({ name: toolName, input })) ?? [];
      stream.write(jsonLine({ calls } satisfies Turn));
      if (!turn) return;
      try {
        while (!turn.isAnswered) turn.answer(await expect("tool_result"));
      } finally {
        turn.interrupt();
      }
      if (turn.pauses) return;
    }
  });
}

interface Preamble {
  system: Message;
  tools: LanguageModelV3FunctionTool[];
}

/** Asks the model until it has calls for the sandbox to run. Returns nothing when it has finished instead. */
async function nextTurn(
  { conversation, gateway, journal, assignment }: AgentContext,
  { system, tools }: Preamble,
  signal: AbortSignal,
): Promise<OpenTurn | undefined> {
  for (let fruitless = 0; fruitless < MAX_FRUITLESS_REPLIES; ) {
    await Promise.all([conversation.readMessages(), journal.keepPace()]);
    if (conversation.answer !== undefined) return undefined;

    const reply = await gateway.ask({ messages: [system, ...conversation.messages], tools, signal });
    const turn = new OpenTurn(reply, conversation, journal, assignment.tools);
    if (turn.runnable.length) return turn;
    if (turn.pauses) return undefined;
    if (reply.cutOff && conversation.answer !== undefined) conversation.tell(CUT_OFF);
    fruitless = reply.cutOff || reply.brokenCalls.size ? fruitless + 1 : 0;
  }
  throw new Failure(
    "model_incoherent",
    `${MAX_FRUITLESS_REPLIES} replies in a row were cut off or held broken tool calls. Try another model.`,
  );
}
