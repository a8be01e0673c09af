// Plain webhooks, signed as the Standard Webhooks specification says, so that its libraries can check them.
import { createHmac, randomBytes } from "node:crypto";
import type { Access, Post } from "./post.ts";

const SECRET_PREFIX = "whsec_";

export function newSigningSecret(): string {
  return SECRET_PREFIX + randomBytes(32).toString("base64");
}

/** `id` is the same each time that one event is sent. */
export function webhookPost(id: string, event: { type: string; timestamp: Date; data: object }, access: Access): Post {
  const body = JSON.stringify(event);
  const seconds = String(Math.floor(Date.now() / 1000));
  const key = Buffer.from((access.secret ?? "").slice(SECRET_PREFIX.length), "base64");
  const signature = createHmac("sha256", key).update(`${id}.${seconds}.${body}`).digest("base64");
  const headers = { "webhook-id": id, "webhook-timestamp": seconds, "webhook-signature": `v1,${signature}` };
  return { url: access.url, body, headers };
}
