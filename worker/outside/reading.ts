// The only two things that are taken from an agent's requests.
import { shorten } from "../../core/text.ts";
import type { ToolResult, ToolSpec } from "../../protocol/agent.ts";
import { Image } from "../../protocol/task.ts";
import { brokeProtocol } from "../sandbox/untrusted.ts";
import type { AgentRequest } from "./wires/wire.ts";

const MAX_OPENING_CHARACTERS = 200_000;
const MAX_OUTPUT_CHARACTERS = 100_000;

export interface Opening {
  system: string;
  tools: ToolSpec[];
}

/** What an agent says around its prompt is its system prompt. The prompt itself only marks the request. */
export function openingIn({ pieces, tools }: AgentRequest, prompt: string, offered: string[]): Opening | undefined {
  const texts = pieces.flatMap(({ text }) => text?.trim() || []);
  if (!texts.includes(prompt) || !tools.length) return undefined;
  const opening = {
    system: texts.filter((text) => text !== prompt).join("\n\n"),
    tools: offered.flatMap((name) => tools.find((tool) => tool.name === name) ?? []),
  };
  if (JSON.stringify(opening).length > MAX_OPENING_CHARACTERS) throw brokeProtocol("too long a system prompt");
  return opening;
}

/** A call's result, with what the agent says after it: an image that the format cannot put in it, or a reminder. */
export function resultIn({ pieces }: AgentRequest, callId: string): ToolResult | undefined {
  const start = pieces.findLastIndex(({ resultOf }) => resultOf === callId);
  if (start < 0) return undefined;
  const own = pieces.slice(start);
  const given = own.find(({ image }) => image)?.image;
  const { data: image, error } = Image.optional().safeParse(given);
  const texts = [...own.map(({ text }) => text), error?.issues[0]?.message].filter(Boolean);
  // Some providers refuse an empty text.
  return {
    output: shorten(texts.join("\n") || "(No text.)", MAX_OUTPUT_CHARACTERS),
    isError: own[0]?.isError === true,
    image,
  };
}
