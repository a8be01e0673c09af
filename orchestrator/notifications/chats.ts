// How each chat service wants a message, and how it says no.
import { createHmac } from "node:crypto";
import { z } from "zod";
import type { Service } from "../../protocol/api/notifications.ts";
import type { Access, Post } from "./post.ts";
import type { Bulletin, Item } from "./wording.ts";

const DISCORD_LENGTH = 2000;
const SUPPRESS_EMBEDS = 1 << 2;
const FEISHU_RATE_LIMITS = [11232, 11233];

export const CHATS: Record<Exclude<Service, "webhook">, (bulletin: Bulletin, access: Access) => Post> = {
  slack,
  discord,
  feishu,
};

function slack({ heading, items }: Bulletin, { url }: Access): Post {
  const escaped = (text: string): string =>
    text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  const blocks = items.flatMap(({ state, text, links }) => {
    const line = [`*${state}*`, ...links.map((link) => `<${escaped(link.url)}|${link.label}>`)].join(" · ");
    return [
      { type: "section", text: { type: "mrkdwn", text: line, verbatim: true } },
      ...(text ? [{ type: "section", text: { type: "plain_text", text: escaped(text), emoji: false } }] : []),
    ];
  });
  return { url, body: JSON.stringify({ text: heading, blocks, unfurl_links: false, unfurl_media: false }) };
}

function discord({ items }: Bulletin, access: Access): Post {
  // Nothing is Markdown inside a code block, and with no backtick in it nothing ends the block.
  const paragraphOf = ({ state, text, links }: Item): string =>
    [`**${state}**`, ...links.map(({ label, url }) => `[${label}](<${url}>)`)].join(" · ") +
    (text && `\n\`\`\`\n${text.replaceAll("`", "'")}\n\`\`\``);
  const linked = items.map(paragraphOf).join("\n");
  // Only a very long address of Drydock's own can outgrow the limit.
  const content =
    linked.length <= DISCORD_LENGTH ? linked : items.map((item) => paragraphOf({ ...item, links: [] })).join("\n");
  const url = new URL(access.url);
  // Otherwise Discord answers before it knows whether the message was saved.
  url.searchParams.set("wait", "true");
  return { url: url.href, body: JSON.stringify({ content, allowed_mentions: { parse: [] }, flags: SUPPRESS_EMBEDS }) };
}

const FeishuAnswer = z.object({ code: z.number(), msg: z.string().default("") });

function feishu({ heading, items }: Bulletin, { url, secret }: Access): Post {
  const plain = (content: string) => ({ tag: "plain_text", content });
  const elements = items.flatMap(({ state, text, links }) => [
    { tag: "div", text: plain(items.length > 1 ? `${state}\n${text}`.trim() : text) },
    {
      tag: "action",
      actions: links.map((link) => ({ tag: "button", type: "default", text: plain(link.label), url: link.url })),
    },
  ]);
  const timestamp = String(Math.floor(Date.now() / 1000));
  // The time and the secret are the key, and what is signed is empty.
  const signature = secret && { timestamp, sign: createHmac("sha256", `${timestamp}\n${secret}`).digest("base64") };
  return {
    url,
    body: JSON.stringify({
      ...signature,
      msg_type: "interactive",
      card: { header: { title: plain(heading) }, elements },
    }),
    // Feishu refuses with HTTP 200.
    refusalIn(answer) {
      const { data } = FeishuAnswer.safeParse(answer);
      if (!data) return { reason: "The answer was not Feishu's", isPassing: true };
      const { code, msg } = data;
      return code
        ? { reason: `Feishu's error ${code}: ${msg}`, isPassing: FEISHU_RATE_LIMITS.includes(code) }
        : undefined;
    },
  };
}
