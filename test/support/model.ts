import { randomBytes } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import {
  apiError,
  type ChatRequest,
  type HttpError,
  historyFault,
  type Message,
  parseJson,
  sendAnswer,
  sendError,
  type ToolCall,
  textOf,
} from "./chat-completions.ts";
import { serve } from "./loopback.ts";

export { textOf };

export interface Call {
  name: string;
  input: object | string;
}

/** A final answer, a tool call, several of those in one reply, or an HTTP error. */
export type Reply = string | Call | (string | Call)[] | HttpError;
export type Turn = Reply | ((request: ModelRequest) => Reply | Promise<Reply>);

export interface ModelRequest extends ChatRequest {
  /** The script that it belongs to, if any. */
  marker: string | undefined;
  /** The messages after the one that holds the marker. */
  sinceMarker: Message[];
}

/** An `input` that is a string is sent as it is, so it can be broken JSON. */
export const tool = (name: string, input: object | string): Call => ({ name, input });
export const shell = (command: string): Call => tool("shell", { command });

export type Model = Awaited<ReturnType<typeof startModel>>;

/**
 * An OpenAI-compatible server that plays scripts. It finds its place from the request alone, so parallel
 * tasks and restarts need no care, and a request that is sent again gets the same turn again.
 */
export async function startModel() {
  const apiKey = `sk-${randomBytes(16).toString("hex")}`;
  const scripts = new Map<string, (played: number) => Turn | undefined>();
  const requests: ModelRequest[] = [];

  function locate(request: ChatRequest): ModelRequest {
    // Longest first, so that "task-10" is not taken for "task-1".
    const markers = [...scripts.keys()].sort((a, b) => b.length - a.length);
    const markerIn = (message: Message) => markers.find((marker) => textOf(message).includes(marker));
    const index = request.messages.findLastIndex((message) => message.role === "user" && markerIn(message));
    const opening = request.messages[index];
    return { ...request, marker: opening && markerIn(opening), sinceMarker: request.messages.slice(index + 1) };
  }

  async function play(request: ModelRequest): Promise<Reply> {
    const played = request.sinceMarker.filter((message) => message.role === "assistant").length;
    const turn = scripts.get(request.marker ?? "")?.(played) ?? "Done.";
    return typeof turn === "function" ? turn(request) : turn;
  }

  function refusalOf({ method, url, headers }: IncomingMessage): HttpError | undefined {
    if (`${method} ${url}` !== "POST /v1/chat/completions") return apiError(404, `Invalid URL (${method} ${url})`);
    if (headers.authorization === `Bearer ${apiKey}`) return undefined;
    return apiError(401, "Incorrect API key provided.", "invalid_api_key");
  }

  const server = await serve(async (incoming, response) => {
    const body = parseJson(await text(incoming)) as ChatRequest | undefined;
    const refusal = refusalOf(incoming);
    if (refusal) return sendError(response, refusal);
    if (!body?.messages?.length) return sendError(response, apiError(400, "Missing required parameter: 'messages'."));

    const request = locate(body);
    requests.push(request);
    const fault = historyFault(request.messages);
    const reply = fault ? apiError(400, fault) : await play(request);
    if (typeof reply === "object" && "status" in reply) return sendError(response, reply);

    const parts = [reply].flat();
    const words = parts.filter((part) => typeof part === "string").join("");
    sendAnswer(response, request, words, parts.filter((part) => typeof part !== "string").map(toToolCall));
  });

  return {
    url: `${server.url}/v1`,
    apiKey,
    requests,
    close: server.close,

    /** Answers with `turns`, in order, once a user's message holds `marker`. After the last it says "Done.". */
    script(marker: string, turns: Turn[]): void {
      scripts.set(marker, (played) => turns[played]);
    },

    /** Has one function answer every request that holds `marker`, for histories that compaction rewrites. */
    answerAll(marker: string, turn: Turn): void {
      scripts.set(marker, () => turn);
    },

    /** What the tools have answered to this script's calls, in order. */
    toolOutputs(marker: string): string[] {
      const messages = requests.findLast((request) => request.marker === marker)?.sinceMarker ?? [];
      return messages.filter((message) => message.role === "tool").map(textOf);
    },
  };
}

function toToolCall({ name, input }: Call): ToolCall {
  return {
    id: `call_${randomBytes(12).toString("hex")}`,
    type: "function",
    function: { name, arguments: typeof input === "string" ? input : JSON.stringify(input) },
  };
}
