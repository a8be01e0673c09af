// Loopback stand-ins for the services. Each refuses what the real one is documented to refuse.
import { createHmac, randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { z } from "zod";
import { serve } from "../support/loopback.ts";

export const FEISHU_SECRET = "bot-secret";

const slackText = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("plain_text"), text: z.string().min(1).max(3000), emoji: z.boolean().optional() }),
  z.strictObject({ type: z.literal("mrkdwn"), text: z.string().min(1).max(3000), verbatim: z.boolean().optional() }),
]);
const Slack = z.object({
  text: z.string().min(1),
  blocks: z.array(z.strictObject({ type: z.literal("section"), text: slackText })).max(50),
});

const Discord = z.object({ content: z.string().min(1).max(2000) });

const plain = z.strictObject({ tag: z.literal("plain_text"), content: z.string().min(1) });
const button = z.object({ tag: z.literal("button"), text: plain, url: z.url() });
const element = z.discriminatedUnion("tag", [
  z.object({ tag: z.literal("div"), text: plain }),
  z.object({ tag: z.literal("action"), actions: z.array(button) }),
]);
const Feishu = z.object({
  msg_type: z.literal("interactive"),
  card: z.object({ header: z.object({ title: plain }), elements: z.array(element) }),
});

type Verdict = [accepted: boolean, status: number, answer: string | object];

const JUDGES: Record<string, (body, raw: string, request: IncomingMessage) => Verdict> = {
  slack: (body) => (Slack.safeParse(body).success ? [true, 200, "ok"] : [false, 400, "invalid_blocks"]),
  discord(body, _raw, { url }) {
    if (!Discord.safeParse(body).success) return [false, 400, { code: 50035, message: "Invalid Form Body" }];
    return url.includes("wait=true") ? [true, 200, { id: "1" }] : [true, 204, ""];
  },
  feishu(body, raw) {
    const sign = createHmac("sha256", `${body.timestamp}\n${FEISHU_SECRET}`).update("").digest("base64");
    if (body.sign !== sign || Math.abs(Date.now() / 1000 - body.timestamp) > 3600) {
      return [false, 200, { code: 19021, msg: "sign match fail" }];
    }
    const isValid = Feishu.safeParse(body).success && Buffer.byteLength(raw) <= 20_000;
    return isValid ? [true, 200, { code: 0, msg: "success" }] : [false, 200, { code: 9499, msg: "Bad Request" }];
  },
  webhook: () => [true, 204, ""],
};

/** `troubles` answer the next requests in place of the service. */
export async function startService(service: string) {
  const path = `/hooks/${randomUUID()}`;
  const [requests, messages] = [[], []];
  const troubles: ((response: ServerResponse) => unknown)[] = [];
  const server = await serve(async (request, response) => {
    const raw = await text(request);
    const message = { raw, body: JSON.parse(raw), headers: request.headers };
    requests.push(message);
    if (troubles.length) return void troubles.shift()(response);
    if (!request.url.startsWith(path)) return void response.writeHead(404).end(`Cannot POST ${request.url}`);
    const [accepted, status, answer] = JUDGES[service](message.body, raw, request);
    if (accepted) messages.push(message);
    response.writeHead(status).end(typeof answer === "string" ? answer : JSON.stringify(answer));
  });
  return { url: server.url + path, requests, messages, troubles, close: server.close };
}
