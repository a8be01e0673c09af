import type { ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { type ChatRequest, textOf } from "../../support/chat-completions.ts";
import { serve } from "../../support/loopback.ts";

const WORD_MS = 50;
const WORDS_A_STEP = 100;
export const LARGE_CHANGE = "Write a large module";

export type Talker = Awaited<ReturnType<typeof startTalker>>;

/**
 * A model that writes twenty words a second, runs a command every five seconds, and never finishes.
 * The one exception is `LARGE_CHANGE`, for which it writes `largeLines` lines of code and stops.
 */
export async function startTalker(largeLines: number) {
  /** By the task's prompt. */
  const speaking = new Map<string, ServerResponse>();
  let calls = 0;

  function send(response: ServerResponse, delta: object, finish_reason: string | null = null): void {
    const chunk = { id: "talk", created: 0, model: "scripted", choices: [{ index: 0, delta, finish_reason }] };
    response.write(`data: ${JSON.stringify(chunk)}\n\n`);
    if (finish_reason) response.end("data: [DONE]\n\n");
  }

  function run(response: ServerResponse, command: string): void {
    const call = { name: "shell", arguments: JSON.stringify({ command }) };
    send(
      response,
      { tool_calls: [{ index: 0, id: `call_${calls++}`, type: "function", function: call }] },
      "tool_calls",
    );
  }

  const server = await serve(async (request, response) => {
    const { messages } = (await json(request)) as ChatRequest;
    const said = messages
      .filter(({ role }) => role === "user")
      .map(textOf)
      .join("\n");
    response.writeHead(200, { "content-type": "text/event-stream" });
    if (said.includes(LARGE_CHANGE)) {
      if (messages.at(-1)?.role === "tool") return send(response, { content: "Written." }, "stop");
      return run(response, `seq ${largeLines} | sed 's/.*/export const value& = compute("key-&", &);/' > large.js`);
    }

    const prompt = /Stream \d+\./.exec(said)?.[0] ?? "";
    speaking.set(prompt, response);
    for (let word = 0; word < WORDS_A_STEP && !response.destroyed; word++) {
      send(response, { content: word % 25 === 24 ? "done.\n\n" : "thinking " });
      await sleep(WORD_MS);
    }
    speaking.delete(prompt);
    run(response, `echo step ${calls}`);
  });

  return {
    url: `${server.url}/v1`,
    apiKey: "scripted",
    close: server.close,
    speaking: () => speaking.size,

    /** Has the model write a word to one task now. False if that task is running a command. */
    say(prompt: string, word: string): boolean {
      const response = speaking.get(prompt);
      if (response) send(response, { content: `${word} ` });
      return response !== undefined;
    },
  };
}
