// The wire format of OpenAI's chat completions: what a request must look like, and how an answer is sent.
import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";

export interface ToolCall {
  id: string;
  type: "function";
  function: { name: string; arguments: string };
}

export interface Message {
  role: "system" | "developer" | "user" | "assistant" | "tool";
  content: string | { type: string; text?: string }[] | null;
  tool_calls?: ToolCall[];
  tool_call_id?: string;
}

export interface ChatRequest {
  model: string;
  messages: Message[];
  tools?: { type: "function"; function: { name: string; description?: string; parameters: object } }[];
  stream?: boolean;
}

export interface HttpError {
  status: number;
  body?: string | object;
  headers?: Record<string, string>;
}

export function textOf({ content }: Message): string {
  return Array.isArray(content) ? content.map((part) => part.text ?? "").join("") : (content ?? "");
}

export function apiError(status: number, message: string, code: string | null = null): HttpError {
  return { status, body: { error: { message, type: "invalid_request_error", param: null, code } } };
}

/** Why the real API would refuse this history, if it would. */
export function historyFault(messages: Message[]): string | undefined {
  const unanswered = new Set<string | undefined>();
  for (const message of messages) {
    if (message.role === "tool") {
      if (unanswered.delete(message.tool_call_id)) continue;
      return "Invalid parameter: messages with role 'tool' must be a response to a preceding message with 'tool_calls'.";
    }
    if (unanswered.size > 0) break;
    for (const call of message.tool_calls ?? []) {
      if (unanswered.has(call.id)) return `Duplicate tool call id: ${call.id}`;
      if (parseJson(call.function.arguments) === undefined) return `The arguments of ${call.id} are not valid JSON.`;
      unanswered.add(call.id);
    }
  }
  if (unanswered.size === 0) return undefined;
  return `An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'. The following tool_call_ids did not have response messages: ${[...unanswered].join(", ")}`;
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function sendError(response: ServerResponse, { status, body, headers }: HttpError): void {
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(typeof body === "string" ? body : JSON.stringify(body ?? apiError(status, `HTTP ${status}`).body));
}

export function sendAnswer(response: ServerResponse, request: ChatRequest, text: string, calls: ToolCall[]): void {
  const envelope = { id: `chatcmpl-${randomUUID()}`, created: Math.floor(Date.now() / 1000), model: request.model };
  const finish_reason = calls.length > 0 ? "tool_calls" : "stop";
  const [prompt_tokens, completion_tokens] = [tokensIn(request.messages), tokensIn([text, calls])];
  const usage = { prompt_tokens, completion_tokens, total_tokens: prompt_tokens + completion_tokens };

  if (!request.stream) {
    const message = { role: "assistant", content: text, tool_calls: calls.length > 0 ? calls : undefined };
    const choices = [{ index: 0, message, finish_reason }];
    response.writeHead(200, { "content-type": "application/json" });
    response.end(JSON.stringify({ ...envelope, object: "chat.completion", choices, usage }));
    return;
  }

  const deltas = [
    { role: "assistant", content: "" },
    ...halves(text).map((content) => ({ content })),
    ...calls.flatMap((call, index) => [
      { tool_calls: [{ ...call, index, function: { name: call.function.name, arguments: "" } }] },
      ...halves(call.function.arguments).map((part) => ({ tool_calls: [{ index, function: { arguments: part } }] })),
    ]),
  ];
  const chunks = [
    ...deltas.map((delta) => ({ choices: [{ index: 0, delta, finish_reason: null }] })),
    { choices: [{ index: 0, delta: {}, finish_reason }] },
    { choices: [], usage },
  ].map((chunk) => JSON.stringify({ ...envelope, object: "chat.completion.chunk", ...chunk }));
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end([...chunks, "[DONE]"].map((chunk) => `data: ${chunk}\n\n`).join(""));
}

/** Two pieces are enough to make a client join them, and cost a benchmark nothing. */
function halves(text: string): string[] {
  const characters = [...text];
  const middle = characters.length >> 1;
  return [characters.slice(0, middle).join(""), characters.slice(middle).join("")].filter(Boolean);
}

function tokensIn(value: unknown): number {
  return Math.ceil(JSON.stringify(value).length / 4);
}
