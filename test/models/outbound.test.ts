import { afterAll, expect, test, vi } from "vitest";
import { openModel } from "../../core/models/providers.ts";
import { requestReply } from "../../core/models/reply.ts";
import { setUpFetch } from "../../core/outbound.ts";
import { sendAnswer } from "../support/chat-completions.ts";
import { serve } from "../support/loopback.ts";

const seen: (string | undefined)[][] = [];
const server = await serve(async ({ url, headers }, response) => {
  seen.push([url, headers["proxy-authorization"]]);
  sendAnswer(response, { model: "m", messages: [], stream: true }, "Hello", []);
});
afterAll(server.close);

test("a call goes through the proxy, unless it is to this machine", async () => {
  vi.stubEnv("http_proxy", server.url.replace("//", "//me:secret@"));
  for (const name of ["no_proxy", "NO_PROXY"]) vi.stubEnv(name, "");
  await setUpFetch({ modelIdleSeconds: 300 });
  for (const origin of ["http://model.invalid", server.url]) {
    const model = await openModel({ model: "compatible/m", baseUrl: `${origin}/v1` });
    const reply = await requestReply(model, { messages: [], signal: new AbortController().signal, idleSeconds: 60 });
    expect(reply.content).toMatchObject([{ text: "Hello" }]);
  }
  expect(seen).toEqual([
    ["http://model.invalid/v1/chat/completions", `Basic ${btoa("me:secret")}`],
    ["/v1/chat/completions", undefined],
  ]);
});
