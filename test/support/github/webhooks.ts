import { createHmac, randomUUID } from "node:crypto";
import type { Hub } from "./hub.ts";
import { type Payload, payloadFor } from "./payloads.ts";
import type { App, Hook, Repository, User } from "./records.ts";

export interface Delivery {
  /** Above 2^53, as on GitHub: `JSON.parse` rounds it. */
  id: bigint;
  guid: string;
  event: string;
  payload: Payload;
  hook: Hook;
  redelivery: boolean;
  delivered_at: string;
  /** 0 when nothing answered. */
  status_code: number;
}

type Message = Pick<Delivery, "guid" | "event" | "payload" | "hook">;

const FIRST_ID = 3_800_000_000_000_000_001n;
const ANSWER_MS = 10_000;

export function isLoopback(url: string): boolean {
  return ["127.0.0.1", "localhost", "[::1]"].includes(new URL(url).hostname);
}

/** Sends webhooks one at a time, in order. Like GitHub, it never tries again unless asked. */
export class Webhooks {
  readonly deliveries: Delivery[] = [];
  /** Loopback origins, by the public origins that they stand in for. */
  readonly tunnels = new Map<string, string>();
  /** A webhook on every repository, as used with a personal token. */
  repositoryHook: Hook | undefined;
  private queue: Promise<void> = Promise.resolve();

  constructor(private readonly hub: Hub) {}

  send({ repo, user }: { repo: Repository; user: User }, event: string, fields: Payload): void {
    const payload = { ...fields, repository: repo.info, sender: user };
    this.post(this.repositoryHook, event, payload);
    for (const app of this.hub.apps.filter(({ events }) => events.includes(event))) {
      const { id, node_id } = app.installations.find(({ repositories }) => repositories.includes(repo)) ?? {};
      if (id) this.sendToApp(app, event, { ...payload, installation: { id, node_id } });
    }
  }

  sendToApp(app: App, event: string, fields: Payload): void {
    this.post(app.hook, event, fields);
  }

  /** The guid stays the same. */
  redeliver(message: Message): void {
    this.enqueue(message, true);
  }

  /** Resolves once all that was sent so far has been answered or has failed. */
  delivered(): Promise<void> {
    return this.queue;
  }

  private post(hook: Hook | undefined, event: string, fields: Payload): void {
    if (hook) this.enqueue({ hook, event, guid: randomUUID(), payload: payloadFor(this.hub, event, fields) }, false);
  }

  private enqueue(message: Message, redelivery: boolean): void {
    this.queue = this.queue.then(async () => {
      const status_code = await this.transmit(message).catch(() => 0);
      const id = FIRST_ID + BigInt(this.deliveries.length);
      this.deliveries.push({ ...message, id, redelivery, status_code, delivered_at: this.hub.timestamp() });
    });
  }

  private async transmit({ hook, event, guid, payload }: Message): Promise<number> {
    const { origin, pathname, search } = new URL(hook.url);
    const url = `${this.tunnels.get(origin) ?? origin}${pathname}${search}`;
    // A public address without a tunnel counts as down. It is never called.
    if (!isLoopback(url)) return 0;

    const json = JSON.stringify(payload);
    const isForm = hook.contentType === "form";
    const body = isForm ? new URLSearchParams({ payload: json }).toString() : json;
    const headers = {
      "content-type": isForm ? "application/x-www-form-urlencoded" : "application/json",
      "user-agent": "GitHub-Hookshot/fake",
      "x-github-event": event,
      "x-github-delivery": guid,
      "x-hub-signature-256": `sha256=${createHmac("sha256", hook.secret).update(body).digest("hex")}`,
    };
    const signal = AbortSignal.timeout(ANSWER_MS);
    const response = await fetch(url, { method: "POST", headers, body, signal, redirect: "manual" });
    await response.arrayBuffer();
    return response.status;
  }
}
