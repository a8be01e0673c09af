import type { ServerHttp2Stream } from "node:http2";
import type { AgentMessage, Briefing, Turn } from "../../protocol/agent.ts";
import { MAX_MESSAGE_CHARACTERS } from "../../protocol/channel-rules.ts";
import { jsonLine, readJsonLines } from "../../protocol/json-lines.ts";
import { systemPrompt } from "./prompt.ts";
import { runTools, toolSpecs } from "./tools/toolbox.ts";
import { refreshIndex } from "./workspace/index-refresh.ts";

/** The agent loop. The worker holds the conversation, the keys and the budgets, so only what is new is sent. */
export async function runAgent(stream: ServerHttp2Stream, signal: AbortSignal): Promise<void> {
  const incoming = readJsonLines(stream, MAX_MESSAGE_CHARACTERS);
  const receive = async <Message>(): Promise<Message> => (await incoming.next()).value;
  const send = (message: AgentMessage): void => void stream.write(jsonLine(message));
  stream.respond();

  const briefing = await receive<Briefing>();
  send({ type: "begin", system: systemPrompt(briefing), tools: toolSpecs(briefing) });
  for (;;) {
    send({ type: "ask_model" });
    const { calls } = await receive<Turn>();
    if (!calls.length) break;
    refreshIndex();
    for await (const result of runTools(calls, briefing, signal)) send({ type: "tool_result", ...result });
  }
  stream.end();
}
