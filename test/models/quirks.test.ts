// What single providers do, where aimock does not.
import { generateKeyPairSync } from "node:crypto";
import { describe, expect, test } from "vitest";
import { openModel } from "../../core/models/providers.ts";
import { requestReply } from "../../core/models/reply.ts";
import { apiError, sendError } from "../support/chat-completions.ts";
import { CLOSED_ADDRESS } from "../support/loopback.ts";
import { type Answer, hello, OPENING, startStage, turnOf, user } from "./stage.ts";

const { server, gatewayTo } = await startStage();

const sse = (chunks: object[]) => chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join("");
const streams =
  (...chunks: object[]): Answer =>
  (response) =>
    response.end(sse(chunks));
const delta = (fields: object, finish_reason?: string) => ({ choices: [{ delta: fields, finish_reason }] });
const fragment = (id: string, text: string, name?: string, more = {}) =>
  delta({ tool_calls: [{ index: 0, id, function: { name, arguments: text }, ...more }] });
const listing = { toolCalls: [{ name: "shell", arguments: '{"command":"ls"}' }] };
const { signal } = new AbortController();

async function modelThat(name: string, answers: Answer[], variables = {}) {
  const model = server(name, answers, variables);
  return { ...model, ...(await gatewayTo([model])) };
}

/** The request that follows a reply. */
async function afterReply(name: string, answer: Answer) {
  const { ask, requests } = await modelThat(name, [answer, hello]);
  await ask([...OPENING, ...turnOf((await ask()).content)]);
  return requests[1].body;
}

describe.concurrent("reasoning goes back as it came", () => {
  test.for(["openai/gpt-5", "azure/gpt-5"])("to %s", async (name) => {
    const call = (n: number) => ({
      type: "function_call",
      call_id: `call_${n}`,
      name: "shell",
      arguments: `{"n":${n}}`,
    });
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
    const { input, ...body } = await afterReply(name, streams(...events, completed));
    expect(body).toMatchObject({ store: false, include: ["reasoning.encrypted_content"] });
    expect(input.slice(2, 6)).toMatchObject([reasoning, { role: "assistant" }, call(1), call(2)]);
  });

  const signed = { ...listing, content: "So", reasoning: " Hmm. ", reasoningSignature: "c2ln" };
  test.for(["anthropic/claude-sonnet-4-5", "vertex/claude-sonnet-4-5"])("to %s", async (name) => {
    expect((await afterReply(name, signed)).messages[1].content).toMatchObject([
      { type: "thinking", thinking: " Hmm. ", signature: "c2ln" },
      { type: "text" },
      { type: "tool_use" },
    ]);
  });

  test("to Bedrock", async () => {
    const { EventStreamCodec } = await import("@smithy/eventstream-codec");
    const codec = new EventStreamCodec(
      (bytes) => Buffer.from(bytes).toString(),
      (text) => Buffer.from(text),
    );
    const frame = (type: string, body: object) =>
      codec.encode({
        headers: {
          ":message-type": { type: "string", value: "event" },
          ":event-type": { type: "string", value: type },
        },
        body: Buffer.from(JSON.stringify(body)),
      });
    const thought = (reasoningContent: object) =>
      frame("contentBlockDelta", { contentBlockIndex: 9, delta: { reasoningContent } });
    const thinking = [
      thought({ text: " Hmm. " }),
      thought({ signature: "c2ln" }),
      frame("contentBlockStop", { contentBlockIndex: 9 }),
    ];
    const body = await afterReply("bedrock/anthropic.claude-sonnet-4-5", async (response, relay) =>
      response.end(Buffer.concat([...thinking, await relay(listing)])),
    );
    expect(body.messages[1].content).toMatchObject([
      { reasoningContent: { reasoningText: { text: " Hmm. ", signature: "c2ln" } } },
      { toolUse: { name: "shell" } },
    ]);
  });

  test.for(["google/gemini-3-pro-preview", "vertex/gemini-3-pro-preview"])("to %s", async (name) => {
    const call = (n: number) => ({ functionCall: { name: "shell", args: { n } } });
    const parts = [{ text: "So" }, { ...call(1), thoughtSignature: "c2ln" }, call(2)];
    const { contents } = await afterReply(
      name,
      streams({ candidates: [{ content: { parts }, finishReason: "STOP" }] }),
    );
    expect(contents[1].parts).toMatchObject(parts);
    expect(contents[2].parts).toHaveLength(2);
  });

  test("to Gemini behind a compatible server", async () => {
    const extra_content = { google: { thought_signature: "c2ln" } };
    const answer = streams(fragment("a", "{}", "shell", { extra_content }), delta({}, "stop"));
    expect((await afterReply("compatible/gemini", answer)).messages[2].tool_calls).toMatchObject([{ extra_content }]);
  });

  test.for([["Hmm"], [""]])("to DeepSeek, when it is %j", async ([reasoning]) => {
    const { messages } = await afterReply("compatible/deepseek-chat", { ...listing, reasoning });
    expect(messages[2].reasoning_content).toBe(reasoning);
  });

  test("unless it is refused, and then only what came before the refusal is left out", async () => {
    const message = "messages.1.content.0: Invalid `signature` in `thinking` block";
    const refusal = { status: 400, body: { type: "error", error: { type: "invalid_request_error", message } } };
    const later: Answer = async (response, relay) => {
      await new Promise((resolve) => setTimeout(resolve, 5));
      response.end(await relay({ ...signed, reasoning: "Later" }));
    };
    const { ask, requests } = await modelThat("anthropic/claude-sonnet-4-5", [signed, refusal, later, hello, refusal]);
    const messages = [...OPENING];
    for (let turns = 0; turns < 3; turns++) messages.push(...turnOf((await ask(messages)).content));
    expect(requests.map(({ text }) => text.match(/Hmm|Later/g))).toEqual([null, ["Hmm"], null, ["Later"]]);
    await expect(ask(messages)).rejects.toMatchObject({ code: "model_refused" });
  });
});

describe.concurrent("a compatible server", () => {
  test("may give a new id with each fragment of a call", async () => {
    const fragments = [fragment("a", "", "shell"), fragment("b", '{"command"'), fragment("c", ':"ls"}')];
    const { ask } = await modelThat("compatible/m", [streams(...fragments, delta({}, "tool_calls"))]);
    expect((await ask()).content).toMatchObject([{ toolName: "shell", input: { command: "ls" } }]);
  });

  test.for<[string, Answer]>([
    ["promises calls and holds nothing", streams(delta({}, "tool_calls"))],
    ["is cut off", (response) => response.write(sse([delta({ content: "Hel" })]), () => response.destroy())],
    ["turns into an error", streams(delta({ content: "Hel" }), { error: { message: "Overloaded" } })],
  ])("is asked again when its reply %s", async ([, answer]) => {
    const { ask } = await modelThat("compatible/m", [answer, hello]);
    expect((await ask()).content).toMatchObject([{ text: "Hello" }]);
  });

  test("that trickles on for ever meets a deadline", async () => {
    const { baseUrl } = server("compatible/m", [
      (response) => {
        const timer = setInterval(() => response.write(sse([delta({ content: "." })])), 10);
        response.on("close", () => clearInterval(timer));
      },
    ]);
    const request = { messages: OPENING, signal, idleSeconds: 60, totalSeconds: 0.3 };
    const model = await openModel({ model: "compatible/m", baseUrl });
    await expect(requestReply(model, request)).rejects.toMatchObject({ code: "model_slow" });
  });

  test("that is away is named by its address", async () => {
    const model = await openModel({ model: "compatible/m", baseUrl: `http://${CLOSED_ADDRESS}/v1` });
    await expect(requestReply(model, { messages: OPENING, signal, idleSeconds: 60 })).rejects.toThrow(
      `Could not reach the model at http://${CLOSED_ADDRESS}`,
    );
  });

  test("that names no window is taken to have less than it refused", async () => {
    const { ask, gateway } = await modelThat("compatible/m", [apiError(400, "Input is too long for this model")]);
    const messages = [{ role: "system", content: "字".repeat(10_000) } as const];
    await expect(ask(messages)).rejects.toMatchObject({ code: "context_overflow" });
    expect(gateway.contextWindow).toBeGreaterThan(9000);
    expect(gateway.contextWindow).toBeLessThan(12_000);
  });
});

describe.concurrent("Claude behind a compatible server", () => {
  const NAME = "compatible/anthropic/claude-sonnet-4.5";
  const marker = { cache_control: { type: "ephemeral" } };

  test("gets cache markers in a prompt's text, and on a tool's message", async () => {
    expect((await afterReply(NAME, listing)).messages).toEqual([
      { role: "system", content: [{ type: "text", text: "Be brief.", ...marker }] },
      { role: "user", content: [{ type: "text", text: "Hi", ...marker }] },
      expect.objectContaining({ role: "assistant" }),
      { role: "tool", tool_call_id: expect.any(String), content: "output 0", ...marker },
    ]);
  });

  test("gets no more of them once the server has refused one", async () => {
    const { ask, requests } = await modelThat(NAME, [apiError(400, "Extra inputs: cache_control"), hello]);
    await ask();
    await ask();
    expect(requests.map(({ text }) => text.includes("cache_control"))).toEqual([true, false, false]);
  });

  test.for([{ prompt_tokens_details: { cache_write_tokens: 400 } }, { cache_creation_input_tokens: 400 }])(
    "costs more for %j",
    async (writes) => {
      const usage = { prompt_tokens: 1000, completion_tokens: 1, ...writes };
      const answer = streams(delta({ content: "Hello" }, "stop"), { choices: [], usage });
      const { ask, charges } = await modelThat(NAME, [answer], { _PRICE: "1000,0" });
      await ask();
      expect(charges).toMatchObject([{ cost: 1.1 }]);
    },
  );
});

test.for(["openai/gpt-5", "azure/gpt-5"])("%s is told that a tool's optional arguments are optional", async (name) => {
  expect((await afterReply(name, listing)).tools).toMatchObject([{ strict: false }]);
});

test("Mistral gets a user's message only after one of its own", async () => {
  const { ask, requests } = await modelThat("compatible/devstral-small", [listing, hello]);
  await ask([...OPENING, user("A summary"), ...turnOf((await ask()).content), user("An answer")]);
  const roles = requests[1].body.messages.map(({ role }) => role);
  expect(roles.join(" ")).toBe("system user assistant user assistant tool assistant user");
});

test("a request past a whole minute's allowance is too long, and is not waited for", async () => {
  const message =
    "Request too large for gpt-5 in organization o on tokens per min (TPM): Limit 30000, Requested 31538.";
  const { ask, gateway, requests } = await modelThat("openai/gpt-5", [apiError(429, message, "rate_limit_exceeded")]);
  await expect(ask()).rejects.toMatchObject({ code: "context_overflow" });
  expect([gateway.contextWindow, requests.length]).toEqual([30_000, 1]);
});

test.for([
  ["one bad image costs no other", "Could not process image", (shown) => shown.includes("C"), "ABD"],
  ["of too many images, the oldest go", "too many images and documents: 4 + 0 > 3", (shown) => shown.length > 3, "CD"],
  ["a model that sees nothing is shown none", "Image input is not supported", (shown) => shown.length > 0, ""],
] as const)("%s", async ([, complaint, refuses, left]) => {
  const image = (name: string) => ({ type: "file", mediaType: "image/png", data: `IMAGE${name}==` }) as const;
  const shown = (): string => Array.from(requests.at(-1).text.matchAll(/IMAGE(.)/g), ([, name]) => name).join("");
  const { ask, requests } = await modelThat("anthropic/claude-sonnet-4-5", [
    async (response, relay) =>
      refuses(shown())
        ? sendError(response, { status: 400, body: { type: "error", error: { type: "e", message: complaint } } })
        : response.end(await relay(hello)),
  ]);
  const messages: Message[] = [
    { role: "user", content: [image("A")] },
    { role: "assistant", content: [{ type: "text", text: "Seen." }] },
    { role: "user", content: [..."BCD"].map(image) },
  ];
  await ask(messages);
  const asked = requests.length;
  await ask([...messages]);
  expect([shown(), requests.length]).toEqual([left, asked + 1]);
});

test.for([
  ["compatible/deepseek-chat", delta({ content: "First I" }, "insufficient_system_resource")],
  ["compatible/routed", delta({ content: "First I" }, "error")],
  [
    "google/gemini-2.5-pro",
    { candidates: [{ content: { parts: [{ text: "First I" }] }, finishReason: "UNEXPECTED_TOOL_CALL" }] },
  ],
] as const)("a reply that %s gave up on is not the answer", async ([name, chunk]) => {
  const { ask } = await modelThat(name, [streams(chunk), hello]);
  expect((await ask()).content).toMatchObject([{ text: "Hello" }]);
});

test("a reply that filled the window is cut off", async () => {
  const { ask } = await modelThat("compatible/devstral", [streams(delta({ content: "First I" }, "model_length"))]);
  expect((await ask()).cutOff).toBe(true);
});

test("a key follows no redirect", async () => {
  const elsewhere = server("anthropic/claude-sonnet-4-5", [hello]);
  const moved: Answer = (response) => response.writeHead(307, { location: `${elsewhere.baseUrl}/messages` }).end();
  const { baseUrl } = server("anthropic/claude-sonnet-4-5", [moved]);
  const model = await openModel({ model: "anthropic/claude-sonnet-4-5", baseUrl, apiKey: "sk-test" });
  await expect(requestReply(model, { messages: OPENING, signal, idleSeconds: 60 })).rejects.toThrow("redirect");
  expect(elsewhere.requests).toEqual([]);
});

test("Bedrock signs with an access key, and no part of it shows in an error", async () => {
  const refusal = { status: 403, body: { message: "The signature for AKIAEXAMPLE with token-of-session is wrong" } };
  const _API_KEY = "AKIAEXAMPLE:very/secret:token-of-session";
  const { ask, requests } = await modelThat("bedrock/amazon.nova-pro-v1:0", [refusal], { _API_KEY });
  await expect(ask()).rejects.toThrow("The signature for [key] with [key] is wrong");
  expect(requests[0].headers).toMatchObject({
    authorization: expect.stringMatching(/^AWS4-HMAC-SHA256 Credential=AKIAEXAMPLE\/\d+\/us-east-1\/bedrock\//),
    "x-amz-security-token": "token-of-session",
  });
});

/** The addresses that a call would go to, with a `fetch` that sends nothing. */
async function addressesOf(endpoint: Parameters<typeof openModel>[0]) {
  const seen = [];
  const model = await openModel(endpoint, async (url, init) => {
    seen.push([String(url), new Headers(init.headers).get("authorization")]);
    return String(url).endsWith("/token")
      ? Response.json({ access_token: "granted", expires_in: 3600 })
      : new Response("", { status: 400 });
  });
  await expect(requestReply(model, { messages: OPENING, signal, idleSeconds: 60 })).rejects.toThrow("HTTP 400");
  return seen;
}

test.for(["", "/", "/openai/v1/", "/openai/deployments/gpt/chat/completions?api-version=2025-01-01"])(
  "Azure takes an endpoint that ends in %j",
  async (path) => {
    const origin = "https://mine.openai.azure.com";
    const seen = await addressesOf({ model: "azure/gpt", apiKey: "key", baseUrl: origin + path });
    expect(seen).toEqual([[`${origin}/openai/v1/responses`, null]]);
  },
);

test("Vertex refuses credentials that name an address or a program", async () => {
  const apiKey = JSON.stringify({ type: "external_account", credential_source: { url: `http://${CLOSED_ADDRESS}` } });
  await expect(openModel({ model: "vertex/gemini-2.5-pro", apiKey })).rejects.toThrow("service account");
});

test.for([
  ["vertex/gemini-2.5-pro", "google"],
  ["vertex/claude-sonnet-4-5", "anthropic"],
])("%s signs in with a service account, and asks no other host", async ([model, publisher]) => {
  const private_key = generateKeyPairSync("rsa", { modulusLength: 1024 }).privateKey.export({
    type: "pkcs8",
    format: "pem",
  });
  const apiKey = JSON.stringify({
    type: "service_account",
    client_email: "a@example.com",
    private_key,
    project_id: "mine",
  });
  expect(await addressesOf({ model, apiKey, region: "europe-west4" })).toEqual([
    [expect.stringMatching(/^https:\/\/\w+\.googleapis\.com\/.*token$/), null],
    [
      expect.stringMatching(`^https://europe-west4-aiplatform.googleapis.com/.*/projects/mine/.*/${publisher}/`),
      "Bearer granted",
    ],
  ]);
});
