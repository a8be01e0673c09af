import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { LanguageModelV3Message, LanguageModelV3StreamPart } from "@ai-sdk/provider";
import { z } from "zod";
import { Failure, messageOf } from "../failure.ts";
import { packagePath } from "../package.ts";
import type { StreamingModel } from "./providers.ts";

export const DEMO_MODEL = "replay/demo";

const Turn = z.object({
  text: z.string().default(""),
  calls: z.array(z.object({ name: z.string(), input: z.record(z.string(), z.unknown()) })).default([]),
});
type Turn = z.infer<typeof Turn>;

const Recording = z.object({ conversations: z.array(z.object({ prompt: z.string().min(1), turns: z.array(Turn) })) });
type Recording = z.infer<typeof Recording>;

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
    doStream: async ({ prompt }) => {
      const parts = play(nextTurn(recording, prompt), prompt.length, name === "demo" ? DEMO_MS_PER_WORD : 0);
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

/** Finds the latest message that holds a recorded prompt, and counts the replies since. */
function nextTurn({ conversations }: Recording, messages: LanguageModelV3Message[]): Turn {
  let replies = 0;
  for (const message of messages.toReversed()) {
    if (message.role === "assistant") replies++;
    if (message.role !== "user") continue;
    const said = message.content.map((part) => (part.type === "text" ? part.text : "")).join("");
    const conversation = conversations.find(({ prompt }) => said.includes(prompt));
    const turn = conversation?.turns[replies];
    if (turn) return turn;
    if (conversation) break;
  }
  throw new Failure(
    "not_recorded",
    "This task is played from a recording, which has no reply to that. Connect a model and submit a new task.",
  );
}

async function* play(turn: Turn, position: number, msPerWord: number): AsyncGenerator<LanguageModelV3StreamPart> {
  for (const word of turn.text.split(/(?<=\s)/)) {
    if (msPerWord) await sleep(msPerWord);
    yield { type: "text-delta", id: "text", delta: word };
  }
  for (const [index, { name, input }] of turn.calls.entries()) {
    yield { type: "tool-call", toolCallId: `call_${position}_${index}`, toolName: name, input: JSON.stringify(input) };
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
