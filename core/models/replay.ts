import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { LanguageModelV3Message, LanguageModelV3StreamPart } from "@ai-sdk/provider";
import { z } from "zod";
import { Recording } from "../../protocol/recording.ts";
import { Failure, messageOf } from "../failure.ts";
import { packagePath } from "../package.ts";
import { textOf } from "../transcript/entries.ts";
import type { StreamingModel } from "./providers.ts";

export const DEMO_MODEL = "replay/demo";

type NumberedTurn = Recording["conversations"][number]["turns"][number] & { number: number };

const CALL_ID = /^replay_(\d+)_/;

/** Slow enough that people can watch the demo. Other recordings play at once. */
const DEMO_MS_PER_WORD = 45;

export async function readRecording(name: string): Promise<Recording> {
  const path = name === "demo" ? packagePath("demo", "recording.json") : name;
  try {
    return Recording.parse(JSON.parse(new TextDecoder().decode(await readFile(path))));
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new Failure("bad_recording", `Cannot play the recording ${path}: ${cause}`);
  }
}

/** Plays the model's part from a file. */
export async function openRecording(name: string): Promise<StreamingModel> {
  const recording = await readRecording(name);
  return {
    doStream: async ({ prompt, tools }) => {
      // A request with no tools asks for a summary, which is not recorded.
      const turn = tools?.length ? nextTurn(recording, prompt) : undefined;
      if (!turn) throw notRecorded();
      const parts = play(turn, name === "demo" ? DEMO_MS_PER_WORD : 0);
      return {
        stream: new ReadableStream({
          pull: async (stream) => {
            const part = await parts.next();
            if (part.done) stream.close();
            else stream.enqueue(part.value);
          },
        }),
      };
    },
  };
}

export function nextTurn(recording: Recording, messages: LanguageModelV3Message[]): NumberedTurn | undefined {
  const number = turnNumber(messages);
  const turn = conversationOf(recording, messages)?.turns[number];
  return turn && { ...turn, number };
}

/** The one with the longest prompt among those that the first message holds. */
function conversationOf(
  { conversations }: Recording,
  messages: LanguageModelV3Message[],
): Recording["conversations"][number] | undefined {
  const said = textOf(messages.find((message) => message.role === "user")?.content ?? []);
  return conversations
    .filter(({ prompt }) => said.includes(prompt))
    .sort((a, b) => b.prompt.length - a.prompt.length)[0];
}

/** A call's id tells its turn, so the place is found also when earlier turns have been compacted away. */
function turnNumber(messages: LanguageModelV3Message[]): number {
  let number = 0;
  for (const message of messages) {
    if (message.role !== "assistant") continue;
    const call = message.content.find((part) => part.type === "tool-call");
    number = Number(CALL_ID.exec(call?.toolCallId ?? "")?.[1] ?? number) + 1;
  }
  return number;
}

function notRecorded(): Failure {
  return new Failure(
    "not_recorded",
    "This task is played from a recording, which has no reply to that. Connect a model and submit a new task.",
  );
}

async function* play(turn: NumberedTurn, msPerWord: number): AsyncGenerator<LanguageModelV3StreamPart> {
  for (const word of turn.text.split(/(?<=\s)/)) {
    if (msPerWord) await sleep(msPerWord);
    yield { type: "text-delta", id: "text", delta: word };
  }
  for (const [index, { name, input }] of turn.calls.entries()) {
    yield {
      type: "tool-call",
      toolCallId: `replay_${turn.number}_${index}`,
      toolName: name,
      input: JSON.stringify(input),
    };
  }
  yield {
    type: "finish",
    finishReason: { unified: turn.calls.length ? "tool-calls" : "stop", raw: undefined },
    usage: {
      inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
      outputTokens: { total: 0, text: 0, reasoning: 0 },
    },
  };
}
