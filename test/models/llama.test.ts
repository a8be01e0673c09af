// Against a real server. Start one with a small window, then name it:
//   llama-server --jinja -c 2048 -np 1 -n 48 -m MODEL.gguf
//   LLAMA_URL=http://127.0.0.1:8080/v1 npm test -- llama
import { describe, expect, test } from "vitest";
import { OPENING, startStage, turnOf, user } from "./stage.ts";

const { LLAMA_URL } = process.env;
const stage = LLAMA_URL ? await startStage() : undefined;

describe.runIf(stage)("llama.cpp", () => {
  const open = () => stage.gatewayTo([{ variables: { "": "compatible/local", _BASE_URL: LLAMA_URL } }]);

  test("takes tools and a history of calls, and counts what it had cached", async () => {
    const { ask, events } = await open();
    const call = { type: "tool-call", toolCallId: "call_1", toolName: "shell", input: { command: "ls" } };
    const messages = [...OPENING, ...turnOf([call]), user("What is the capital of France?")];
    const { content } = await ask(messages);
    const { usage } = await ask([...messages, ...turnOf(content), user("And of Italy?")]);
    expect(usage.cachedTokens).toBeGreaterThan(0);
    expect(events("model_call")).toMatchObject([{ cost: null }, { cost: null }]);
  });

  test("says its window when a request is too long", async () => {
    const { ask, gateway } = await open();
    await expect(ask([user("word ".repeat(3000))])).rejects.toMatchObject({ code: "context_overflow" });
    expect(gateway.contextWindow).toBe(2048);
  });

  test("is asked again without an image that its model cannot see", async () => {
    const { ask, events } = await open();
    await ask([{ role: "user", content: [{ type: "file", mediaType: "image/png", data: "iVBORw0KGgo=" }] }]);
    expect(events("model_call")).toMatchObject([{ shape: { withoutImages: [expect.any(String)] } }]);
  });
});
