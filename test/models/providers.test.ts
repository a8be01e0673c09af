import { describe, expect, onTestFinished, test, vi } from "vitest";
import type { Message } from "../../core/models/reply.ts";
import { wireRequest } from "../../core/models/wire.ts";
import { startDrydock } from "../support/drydock.ts";
import { type Answer, hello, OPENING, startStage, TOOLS, turnOf, user } from "./stage.ts";
import { WIRES } from "./wires.ts";

const { server, gatewayTo } = await startStage();

// Most of the time goes in waiting out back-offs.
vi.setConfig({ maxConcurrency: 40 });

const commands = [{ command: 'echo "é"' }, { command: "ls" }];
const twoCalls = {
  reasoning: "Let me ponder.",
  content: "I will run two.",
  toolCalls: commands.map((input) => ({ name: "shell", arguments: JSON.stringify(input) })),
};
const PNG = { mediaType: "image/png", data: "iVBORw0KGgoAAAANSUhEUg==" };
const screenshot = () => ({
  type: "content",
  value: [
    { type: "text", text: "shot.png" },
    { type: "image-data", ...PNG },
  ],
});
const said = ({ content }) => content.filter(({ type }) => type !== "reasoning");
const texts = (content) => content.filter(({ type }) => type === "text").map(({ text }) => text);

test("the built server can call every provider, whose package it loads only then", async () => {
  const drydock = await startDrydock({ role: "orchestrator" });
  onTestFinished(() => drydock.close());
  const signing = { model: "bedrock/amazon.nova-pro-v1:0", key: "AKIDEXAMPLE:secret" };
  for (const { model, key = "sk-test" } of [...WIRES, signing]) {
    const { baseUrl, requests } = server(model, [hello]);
    const body = { model, baseUrl, apiKeys: [key], region: "us-east-1" };
    await drydock.client.call("connectModel", { body });
    expect(requests, model).toHaveLength(1);
  }
});

describe.for(WIRES)("$model", { concurrent: true }, (wire) => {
  async function modelThat(answers: Answer[], env = {}) {
    const model = server(wire.model, answers);
    return { ...model, ...(await gatewayTo([model], env)) };
  }

  test("streams a turn, and gets it back in order with the results", async () => {
    const { ask, requests, events, core } = await modelThat([twoCalls, hello]);
    const { content } = await ask();
    expect(content.filter(({ type }) => type === "tool-call")).toMatchObject(commands.map((input) => ({ input })));
    const messages = [...OPENING, ...turnOf(content)];
    expect(texts((await ask(messages, { position: 5, maxOutputTokens: 900 })).content)).toEqual(["Hello"]);

    const { path, headers, text, body } = requests[1];
    expect(path).toContain(wire.path);
    expect(headers[wire.keyHeader]).toContain("sk-test");
    expect(text).toMatch(/I will run two.*echo.*ls.*output 0.*output 1/);
    expect(text).not.toContain("drydock");
    expect(text.match(wire.cacheMarkers[0]) ?? []).toHaveLength(wire.cacheMarkers[1]);
    expect(texts(events("text")).join("")).toBe("I will run two.Hello");
    expect(events("model_call")).toMatchObject([{ model: wire.model }, { position: 5 }]);
    const { shape } = events("model_call")[1];
    expect(await wireRequest(core, wire.model, { messages, tools: TOOLS, shape })).toEqual(body);
    expect(requests).toHaveLength(2);
  });

  test("two 429s are waited out as Retry-After says", async () => {
    const busy = (headers) => ({ ...wire.busy, headers });
    const { ask, events } = await modelThat([busy({ "retry-after": "0.05" }), busy({ "retry-after-ms": "20" }), hello]);
    expect(texts((await ask()).content)).toEqual(["Hello"]);
    expect(events("model_retry").map(({ waitMs }) => waitMs)).toEqual([50, 20]);
  });

  test("an account that cannot pay stops the call at once, with the reason", async () => {
    const { ask, requests } = await modelThat([wire.unpaid]);
    await expect(ask()).rejects.toMatchObject({
      code: "model_out_of_credit",
      message: expect.stringMatching(/quota|balance|billing|payment/i),
    });
    expect(requests).toHaveLength(1);
  });

  test("an overflow teaches the true window", async () => {
    const { ask, gateway } = await modelThat([wire.tooLong]);
    await expect(ask()).rejects.toMatchObject({ code: "context_overflow" });
    expect([gateway.contextWindow, gateway.maxOutputTokens]).toEqual([9000, 2250]);
  });

  const half = (bytes: Buffer) => bytes.subarray(0, bytes.length >> 1);
  const long = { content: "This is never finished. ".repeat(9) };
  test.for<[string, Answer]>([
    ["is empty", { content: "" }],
    ["goes silent", async (response, relay) => response.write(half(await relay(long)))],
    ["ends half-way", async (response, relay) => response.end(half(await relay(long)))],
    [
      "ends among its calls",
      async (response, relay) => {
        const bytes = await relay({
          toolCalls: [...twoCalls.toolCalls, { name: "shell", arguments: '{"command":"LAST"}' }],
        });
        response.end(bytes.subarray(0, bytes.lastIndexOf("shell")));
      },
    ],
    ["is a proxy's error page", { status: 502, body: "<html>Bad gateway</html>" }],
  ])("a reply that %s is dropped and asked for again", async ([fault, answer]) => {
    const env = fault === "goes silent" ? { DRYDOCK_MODEL_IDLE_SECONDS: "3" } : {};
    const { ask, events } = await modelThat([answer, hello], env);
    expect(said(await ask())).toMatchObject([{ text: "Hello" }]);
    expect(events("model_call")).toHaveLength(1);
  });

  test("the content decides, not the finish reason", async () => {
    const { ask } = await modelThat([
      { toolCalls: twoCalls.toolCalls, finishReason: "stop" },
      { ...hello, finishReason: "tool_calls" },
    ]);
    expect(said(await ask())).toMatchObject(commands.map((input) => ({ input })));
    expect(said(await ask())).toMatchObject([{ text: "Hello" }]);
  });

  // Gemini sends arguments as an object, so they cannot break.
  test.skipIf(wire.model.includes("gemini"))("arguments that are cut off never reach the history", async () => {
    const cutOff: Answer = async (response, relay) => {
      const bytes = await relay({ toolCalls: [{ name: "shell", arguments: '{"command":"rm -rf build/tmp"}' }] });
      response.end(withoutLastFragment(bytes));
    };
    const { ask, requests } = await modelThat([cutOff, hello]);
    const { content, brokenCalls } = await ask();
    expect([...brokenCalls]).toMatchObject([{ toolName: "shell" }]);
    await ask([...OPENING, ...turnOf(content)]);
    expect(requests[1].text).toMatch(/"arguments":"\{\}"|"input":\{\}/);
    expect(requests[1].text).not.toContain("rm -");
  });

  test("images go as images, and are left out once the model refuses them", async () => {
    const refusal = {
      status: 400,
      body: {
        message: "No image input",
        error: { code: 400, type: "e", status: "e", message: "No image input" },
        type: "error",
      },
    };
    const { ask, requests, events, core } = await modelThat([twoCalls, hello, refusal, hello]);
    const pasted: Message = { role: "user", content: [{ type: "file", ...PNG }] };
    const messages = [...OPENING, ...turnOf((await ask()).content, screenshot), pasted, user("Look")];
    for (let asked = 0; asked < 3; asked++) await ask(messages);

    expect(requests[1].text.match(new RegExp(wire.image, "g")).length).toBeGreaterThanOrEqual(3);
    expect(requests.map(({ text }) => text.split(PNG.data).length - 1)).toEqual([0, 3, 3, 0, 0]);
    expect(requests[4].text).toMatch(/shot.png.*cannot be shown/);
    const { shape } = events("model_call").at(-1);
    expect(await wireRequest(core, wire.model, { messages, tools: TOOLS, shape })).toEqual(requests[4].body);
  });

  test("takes over a history that each other provider wrote", async () => {
    const messages = [...OPENING];
    for (const { model } of WIRES.filter((other) => other !== wire)) {
      const toolCalls = [{ name: "functions.shell", arguments: "{}", id: `functions.shell:0|${"x".repeat(70)}` }];
      const writer = await gatewayTo([server(model, [{ ...twoCalls, reasoningSignature: "c2lnbmVk", toolCalls }])]);
      messages.push(...turnOf((await writer.ask()).content));
    }
    expect(JSON.stringify(messages)).toMatch(/ponder.*c2lnbmVk/);
    const { ask, requests } = await modelThat([hello]);
    await ask(messages);
    expect(requests[0].text).not.toMatch(/ponder|c2lnbmVk|"(msg|rs)[_-]|functions\.shell|xxxxxxxx/);
    expect(requests[0].text.match(/output 0/g)).toHaveLength(WIRES.length - 1);
  });
});

/** Takes the events that hold the end of the arguments out of a stream, or cuts the arguments short in them. */
function withoutLastFragment(bytes: Buffer): Buffer {
  if (bytes[0] !== 0) return Buffer.from(bytes.toString().replaceAll('tmp\\"}', "t"));
  // Amazon's frames begin with their length, and carry checksums.
  const frames = [];
  for (let at = 0; at < bytes.length; at += bytes.readUInt32BE(at))
    frames.push(bytes.subarray(at, at + bytes.readUInt32BE(at)));
  return Buffer.concat(frames.filter((frame) => !frame.includes("tmp")));
}
