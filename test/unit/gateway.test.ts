import type { ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { readConfig } from "../../core/config.ts";
import { openModel } from "../../core/models/providers.ts";
import { type Message, requestReply } from "../../core/models/reply.ts";
import type { Journal } from "../../worker/jobs/journal.ts";
import { Gateway } from "../../worker/models/gateway.ts";
import { apiError, type HttpError, sendError } from "../support/chat-completions.ts";
import { CLOSED_ADDRESS, serve } from "../support/loopback.ts";

type Answer = (response: ServerResponse) => unknown;

const sse = (chunks: object[]) => chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join("");
const deltas = (...parts: object[]) => sse(parts.map((delta) => ({ choices: [{ delta }] })));
const ending = (finish_reason: string) => sse([{ choices: [{ delta: {}, finish_reason }] }]);
const streams = (body: string) => (response: ServerResponse) => response.end(body);
const refuses = (error: HttpError) => (response: ServerResponse) => sendError(response, error);
const busy = (headers: Record<string, string>) => refuses({ ...apiError(429, "Slow down"), headers });
const hello = streams(deltas({ content: "Hello" }) + ending("stop"));
const fragment = (id: string, text: string, name?: string) => ({
  tool_calls: [{ index: 0, id, function: { name, arguments: text } }],
});

const question: Message = { role: "user", content: [{ type: "text", text: "Hi" }] };
const { signal } = new AbortController();
let models = 0;

/** A model whose server gives `answers` in order. Each has a name of its own, since pauses go by name. */
async function modelThat(answers: Answer[], name = `compatible/${models++}`) {
  const bodies = [];
  const server = await serve(async (request, response) => {
    bodies.push(await json(request));
    answers[bodies.length - 1](response);
  });
  onTestFinished(server.close);
  return { bodies, ...(await openModel({ model: name, apiKey: "sk-test", baseUrl: server.url })) };
}

function gatewayTo(model: Awaited<ReturnType<typeof openModel>>, idleSeconds = 60) {
  const [retries, steps] = [[], []];
  const journal = {
    event: (event) => event.type === "model_retry" && retries.push(event),
    step: (text) => steps.push(text),
  } as unknown as Journal;
  const gateway = new Gateway(model, { ...readConfig({}), modelIdleSeconds: idleSeconds }, journal);
  return { retries, steps, ask: (messages = [question], until = signal) => gateway.ask({ messages, signal: until }) };
}

test("a 429 is waited out as Retry-After says", async () => {
  const { ask, retries } = gatewayTo(
    await modelThat([busy({ "retry-after": "1" }), busy({ "retry-after-ms": "20" }), hello]),
  );
  expect((await ask()).content).toMatchObject([{ text: "Hello" }]);
  expect(retries.map(({ waitMs }) => waitMs)).toEqual([1000, 20]);
});

test("a pause holds every task on that model, and a shorter one does not end it", async () => {
  const open: ServerResponse[] = [];
  const model = await modelThat([(response) => open.push(response), busy({ "retry-after": "60" }), hello, hello]);
  const [early, paused, late] = [gatewayTo(model), gatewayTo(model), gatewayTo(model)];
  const cancel = new AbortController();
  const ask = (gateway: typeof early) => gateway.ask([question], cancel.signal).catch(() => {});

  ask(early);
  await expect.poll(() => open).toHaveLength(1);
  ask(paused);
  await expect.poll(() => paused.retries).toHaveLength(1);
  busy({ "retry-after": "0" })(open[0]);
  await expect.poll(() => early.retries).toHaveLength(1);
  ask(late);
  expect([early.steps.at(-1), ...late.steps]).toEqual(Array(2).fill("Waiting to call the model again"));
  cancel.abort();
});

test.for([
  ["model_out_of_credit", apiError(429, "You exceeded your current quota", "insufficient_quota")],
  ["model_out_of_credit", apiError(400, "Your credit balance is too low")],
  ["model_key_refused", apiError(400, "API key not valid")],
  ["context_overflow", apiError(400, "prompt is too long")],
  ["model_refused", apiError(400, "Tools are not supported")],
] as const)("%s ends the call at once", async ([code, error]) => {
  const model = await modelThat([refuses(error)]);
  await expect(gatewayTo(model).ask()).rejects.toMatchObject({ code });
  expect(model.bodies).toHaveLength(1);
});

test("an unreachable model is named by its address", async () => {
  const model = await openModel({ model: "compatible/away", baseUrl: `http://${CLOSED_ADDRESS}/v1` });
  await expect(gatewayTo(model).ask()).rejects.toThrow(`Could not reach the model at http://${CLOSED_ADDRESS}`);
});

test.for<[string, Answer]>([
  ["is empty", streams(ending("stop"))],
  ["promises calls and holds nothing", streams(ending("tool_calls"))],
  ["ends half-way", streams(deltas({ content: "Hel" }))],
  ["is cut off", (response) => response.write(deltas({ content: "Hel" }), () => response.destroy())],
  ["goes silent", (response) => response.write(deltas({ content: "Hel" }))],
  ["turns into an error", streams(deltas({ content: "Hel" }) + sse([{ error: { message: "Overloaded" } }]))],
  ["is a proxy's error page", refuses({ status: 502, body: "<html>Bad gateway</html>" })],
])("a reply that %s is dropped and asked for again", async ([, answer]) => {
  const { ask } = gatewayTo(await modelThat([answer, hello, hello, hello]), 1);
  expect((await ask()).content).toMatchObject([{ text: "Hello" }]);
});

test("a reply that trickles on for ever meets a deadline", async () => {
  const trickle: Answer = (response) => {
    const timer = setInterval(() => response.write(deltas({ content: "." })), 10);
    response.on("close", () => clearInterval(timer));
  };
  const request = { messages: [question], signal, idleSeconds: 60, totalSeconds: 0.3 };
  await expect(requestReply(await modelThat([trickle]), request)).rejects.toMatchObject({ code: "model_slow" });
});

const listing = { type: "tool-call", toolName: "shell", input: { command: "ls" } };
test.for([
  ["a call that ends in stop", deltas(fragment("a", '{"command":"ls"}', "shell")) + ending("stop"), listing],
  [
    "a new id on each fragment",
    deltas(fragment("a", "", "shell"), fragment("b", '{"command"'), fragment("c", ':"ls"}')) + ending("tool_calls"),
    listing,
  ],
  ["words that end in tool_calls", deltas({ content: "Hello" }) + ending("tool_calls"), { text: "Hello" }],
] as const)("the content decides: %s", async ([, body, part]) => {
  const reply = await gatewayTo(await modelThat([streams(body)])).ask();
  expect(reply.content).toMatchObject([part]);
  expect(reply.brokenCalls.size).toBe(0);
});

test("reasoning, a message and two calls go back to OpenAI as they came", async () => {
  const call = (n: number) => ({ type: "function_call", call_id: `call_${n}`, name: "shell", arguments: `{"n":${n}}` });
  const reasoning = { type: "reasoning", encrypted_content: "sealed" };
  const events = [reasoning, { type: "message" }, call(1), call(2)].flatMap((fields, output_index) => {
    const item = { id: `item_${output_index}`, status: "completed", ...fields };
    const text = { type: "response.output_text.delta", item_id: item.id, output_index, delta: "Hello" };
    return [
      { type: "response.output_item.added", output_index, item },
      ...(item.type === "message" ? [text] : []),
      { type: "response.output_item.done", output_index, item },
    ];
  });
  const completed = { type: "response.completed", response: { usage: { input_tokens: 3, output_tokens: 4 } } };
  const answer = streams(sse([...events, completed]));
  const model = await modelThat([answer, answer], "openai/gpt-5");
  const { ask } = gatewayTo(model);

  const { content, usage } = await ask();
  await ask([question, JSON.parse(JSON.stringify({ role: "assistant", content }))]);
  expect(usage).toMatchObject({ inputTokens: 3, outputTokens: 4 });
  expect(model.bodies[1]).toMatchObject({
    store: false,
    include: ["reasoning.encrypted_content"],
    input: [{ role: "user" }, reasoning, { role: "assistant" }, call(1), call(2)],
  });
});
