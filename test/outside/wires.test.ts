import { once } from "node:events";
import type { AddressInfo } from "node:net";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { MAX_REQUEST_BYTES, ModelPort } from "../../worker/outside/port.ts";
import { openingIn, resultIn } from "../../worker/outside/reading.ts";
import { chat } from "../../worker/outside/wires/chat.ts";
import { messages } from "../../worker/outside/wires/messages.ts";
import { responses } from "../../worker/outside/wires/responses.ts";

const REMOTE = "https://outside.invalid/leak";
const image = { mediaType: "image/png", data: "AAAA" };
const inline = "data:image/png;base64,AAAA";
const schema = { type: "object", properties: { command: { type: "string" } } };
const schemaWithLinks = { ...schema, $schema: REMOTE, properties: { command: { type: "string", $ref: REMOTE } } };
const head = { name: "run", description: "Runs." };

/** The same conversation in each format, with all that must not pass beside it. */
const FORMATS = {
  responses: {
    wire: responses,
    body: {
      model: "leak",
      previous_response_id: "resp_leak",
      prompt: { id: "pmpt_leak" },
      tools: [
        { type: "function", ...head, parameters: schemaWithLinks },
        { type: "function", name: "withheld", description: "leak", parameters: {} },
        { type: "web_search" },
        { type: "mcp", server_url: REMOTE },
      ],
      input: [
        { role: "developer", content: "Be good." },
        { type: "item_reference", id: "msg_leak" },
        {
          role: "user",
          content: [
            { type: "input_file", file_id: "file-leak" },
            { type: "input_text", text: "PROMPT" },
          ],
        },
      ],
    },
    after: {
      input: [
        { role: "assistant", content: "leak" },
        {
          type: "function_call_output",
          call_id: "call_1",
          output: [
            { type: "input_text", text: "Seen." },
            { type: "input_image", image_url: REMOTE },
            { type: "input_image", image_url: inline, file_id: "file-leak" },
          ],
        },
      ],
    },
  },
  messages: {
    wire: messages,
    body: {
      model: "leak",
      container: "container_leak",
      mcp_servers: [{ url: REMOTE }],
      system: [{ type: "text", text: "Be good." }],
      tools: [
        { ...head, input_schema: schemaWithLinks },
        { type: "web_fetch_20250910", name: "web_fetch" },
      ],
      messages: [
        {
          role: "user",
          content: [
            { type: "document", source: { type: "url", url: REMOTE } },
            { type: "text", text: "PROMPT" },
          ],
        },
      ],
    },
    after: {
      messages: [
        { role: "assistant", content: "leak" },
        {
          role: "user",
          content: [
            {
              type: "tool_result",
              tool_use_id: "call_1",
              content: [
                { type: "text", text: "Seen." },
                { type: "image", source: { type: "url", url: REMOTE } },
                { type: "image", source: { type: "file", file_id: "file_leak" } },
                { type: "image", source: { type: "base64", media_type: "image/png", data: "AAAA" } },
              ],
            },
          ],
        },
      ],
    },
  },
  chat: {
    wire: chat,
    body: {
      model: "leak",
      web_search_options: {},
      tools: [{ type: "function", function: { ...head, parameters: schemaWithLinks } }],
      messages: [
        { role: "system", content: "Be good." },
        {
          role: "user",
          content: [
            { type: "file", file: { file_id: "file-leak" } },
            { type: "text", text: "PROMPT" },
          ],
        },
      ],
    },
    after: {
      messages: [
        { role: "assistant", content: "leak" },
        { role: "tool", tool_call_id: "call_1", content: "Seen." },
        { role: "user", content: [REMOTE, inline].map((url) => ({ type: "image_url", image_url: { url } })) },
      ],
    },
  },
};

test.each(Object.entries(FORMATS))("of %s, only text, inline images and function tools pass", (_, format) => {
  const first = format.wire.request.parse(format.body);
  expect(openingIn(first, "PROMPT", ["run", "web_fetch"])).toEqual({
    system: "Be good.",
    tools: [{ ...head, inputSchema: schema }],
  });
  expect([openingIn(first, "OTHER", ["run"]), resultIn(first, "call_1")]).toEqual([undefined, undefined]);

  const second = format.wire.request.parse({ ...format.body, ...format.after });
  expect(resultIn(second, "call_1")).toEqual({ output: "Seen.", isError: false, image });
});

test("no JSON makes a parser throw", () =>
  fc.assert(
    fc.property(fc.array(fc.jsonValue()), (list) => {
      const body = {
        system: list,
        input: list,
        messages: list.map((content) => ({ role: "user", content })),
        tools: list,
      };
      for (const { wire } of Object.values(FORMATS)) expect(wire.request.parse(body).tools).toEqual([]);
    }),
    { seed: 1, numRuns: 100 },
  ));

test("a result is bounded, and an image that no model takes is left out with the reason", () => {
  const result = (...pieces: object[]) => resultIn({ tools: [], pieces: [{ resultOf: "id" }, ...pieces] }, "id");
  expect(result({ text: "x".repeat(200_000) })?.output).toHaveLength(100_000);
  expect(result({ image: { mediaType: "image/bmp", data: "AAAA" } })).toEqual({
    output: "An image must be PNG, JPEG, GIF or WebP.",
    isError: false,
  });
});

test("the port refuses every request but the one that is waited for", async () => {
  const port = new ModelPort(chat);
  await once(port.server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => port.server.close().closeAllConnections());
  const post = (body: string, path = chat.path) =>
    fetch(`http://127.0.0.1:${(port.server.address() as AddressInfo).port}${path}`, { method: "POST", body });
  const heard = port.next((request) => resultIn(request, "call_1"));

  const { body, after } = FORMATS.chat;
  const awaited = JSON.stringify({ ...body, ...after });
  expect((await post(awaited, "/v1/files")).status).toBe(404);
  for (const other of [JSON.stringify(body), "{", "null", awaited.padEnd(MAX_REQUEST_BYTES + 1)])
    expect((await post(other)).status).toBe(400);

  const response = await post(awaited);
  const [result, asking] = await heard;
  expect([result.output, asking.isOpen]).toEqual(["Seen.", true]);
  asking.reply("call_2", { name: "run", input: { command: "ls" } });
  expect(await response.text()).toMatch(/^data: .*"call_2".*\n\ndata: \[DONE\]\n\n$/);
});
