import { LLMock } from "@copilotkit/aimock";
import { afterAll, expect, test } from "vitest";
import { openModel } from "../../core/models/providers.ts";
import { type Message, requestReply } from "../../core/models/reply.ts";

const mock = new LLMock({ host: "127.0.0.1", port: 0, chunkSize: 4 });
const commands = [{ command: 'echo "é"' }, { command: "ls" }];
mock.addFixture({
  match: { predicate: ({ messages }) => messages.filter(({ role }) => role === "tool").length === 2 },
  response: { content: "Both commands have run." },
});
mock.addFixture({
  match: { userMessage: "Run them" },
  response: {
    content: "I will run two.",
    toolCalls: commands.map((input) => ({ name: "shell", arguments: JSON.stringify(input) })),
  },
});
await mock.start();
afterAll(() => mock.stop());

test.for([
  ["openai/gpt-5", "/v1", "/v1/responses"],
  ["anthropic/claude-sonnet-4-5", "/v1", "/v1/messages"],
  ["google/gemini-2.5-pro", "/v1beta", "/v1beta/models/gemini-2.5-pro:streamGenerateContent"],
  ["compatible/org/local", "/v1", "/v1/chat/completions"],
])("%s streams a loop of tool calls", async ([name, base, path]) => {
  const model = await openModel({ model: name, apiKey: "key", baseUrl: mock.url + base });
  const messages: Message[] = [
    { role: "system", content: "Be brief." },
    { role: "user", content: [{ type: "text", text: "Run them" }] },
  ];
  const pieces = [];
  const ask = () =>
    requestReply(model, {
      messages,
      tools: [
        {
          type: "function",
          name: "shell",
          inputSchema: { type: "object", properties: { command: { type: "string" } } },
        },
      ],
      signal: new AbortController().signal,
      idleSeconds: 60,
      onText: (text) => pieces.push(text),
    });

  const { content } = await ask();
  const calls = content.filter((part) => part.type === "tool-call");
  expect(calls).toMatchObject(commands.map((input) => ({ toolName: "shell", input })));
  messages.push(JSON.parse(JSON.stringify({ role: "assistant", content })), {
    role: "tool",
    content: calls.map(({ toolCallId, toolName }, index) => ({
      type: "tool-result",
      toolCallId,
      toolName,
      output: { type: "text", value: `output ${index}` },
    })),
  });

  expect((await ask()).content.at(-1)).toMatchObject({ type: "text", text: "Both commands have run." });
  expect(pieces.join("")).toBe("I will run two.Both commands have run.");
  expect(pieces.length).toBeGreaterThan(2);
  expect(mock.getLastRequest().path).toContain(path);
  expect(JSON.stringify(mock.getLastRequest().body)).toMatch(/output 0.*output 1/);
});
