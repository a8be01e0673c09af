import { randomUUID } from "node:crypto";
import type { Core } from "../../core/core.ts";
import type { Row } from "../../core/database/client.ts";
import { MINUTE_MS } from "../../core/deadline.ts";
import { getTasks } from "../../core/tasks/views.ts";
import { CHATS } from "./chats.ts";
import { type Access, type Post, type Refusal, send } from "./post.ts";
import { webhookPost } from "./webhook.ts";
import { bulletinOf, isRefusedRun, MAX_LISTED, type Subject, testBulletin, urlOf } from "./wording.ts";

/** Within every service's rate limit. What comes in meanwhile shares the next message. */
const CHAT_GAP_MS = 2000;
const FIRST_WAIT_MS = 1000;
const MAX_WAIT_MS = 10 * MINUTE_MS;
const MAX_ASKED_WAIT_MS = 60 * MINUTE_MS;

/** Sends a chat one message with all its news, or a webhook its next event. Returns whether more can follow at once. */
export async function deliver(core: Core, destination: Row.Destination, stopping?: AbortSignal): Promise<boolean> {
  const { db } = core;
  const { id, service, failures } = destination;
  const news = await currentNews(core, destination);
  const post = await postOf(core, destination, news);
  if (!post) return false;

  const refusal = await send(post, stopping);
  if (refusal && stopping?.aborted) return false;
  const where = { id: { in: news.map((notification) => notification.id) } };
  const backOffMs = Math.min(FIRST_WAIT_MS * 2 ** failures, MAX_WAIT_MS);
  const waitMs = Math.max(
    service === "webhook" ? 0 : CHAT_GAP_MS,
    refusal?.isPassing ? Math.max(backOffMs, Math.min(refusal.retryAfterMs ?? 0, MAX_ASKED_WAIT_MS)) : 0,
  );
  await db.$transaction([
    // Unless it has another address by now, to which this outcome does not apply.
    db.destination.updateMany({
      where: { id, sealedAccess: destination.sealedAccess },
      data: { ...outcomeOf(refusal), dueAt: new Date(Date.now() + waitMs) },
    }),
    refusal?.isPassing
      ? db.notification.updateMany({ where, data: { tries: { increment: 1 } } })
      : db.notification.deleteMany({ where }),
  ]);
  return waitMs === 0;
}

export async function deliverTest(core: Core, destination: Row.Destination): Promise<void> {
  const { id, service } = destination;
  const access = accessOf(core, destination);
  const refusal = await send(
    service === "webhook"
      ? webhookPost(randomUUID(), { type: "test", timestamp: new Date(), data: {} }, access)
      : CHATS[service](testBulletin(siteOf(core, destination)), access),
  );
  // What waits for a destination that is back need wait no longer.
  await core.db.destination.updateMany({
    where: { id },
    data: { ...outcomeOf(refusal), dueAt: refusal ? undefined : new Date() },
  });
}

/** Drops news that someone has dealt with, or that is days old. */
export async function dropOutdated({ db }: Core, destinationId: string): Promise<void> {
  await db.$executeRaw`
    DELETE FROM "Notification" news WHERE "destinationId" = ${destinationId} AND (
      at < now() - interval '3 days' OR "taskId" IS NOT NULL AND NOT EXISTS (
        SELECT FROM "Task" WHERE id = news."taskId" AND "endedAt" = news.at AND NOT archived
          AND (status <> 'completed' OR COALESCE("pullState", 'open') = 'open')
      )
    )`;
}

/** For a chat, what needs a person comes first. For a webhook, an event that it keeps refusing holds up no other. */
function currentNews({ db }: Core, { id, service }: Row.Destination): Promise<Row.Notification[]> {
  const isChat = service !== "webhook";
  return db.$queryRaw`
    SELECT * FROM "Notification" WHERE "destinationId" = ${id}
      AND ("taskId" IS NULL OR EXISTS (SELECT FROM "Task" WHERE id = "taskId" AND "endedAt" = at AND NOT archived))
    ORDER BY CASE WHEN NOT ${isChat}::boolean THEN tries WHEN status = 'waiting' THEN 0 WHEN status = 'failed' THEN 1 ELSE 2 END, at
    LIMIT ${isChat ? 10_000 : 1}`;
}

async function postOf(core: Core, destination: Row.Destination, news: Row.Notification[]): Promise<Post | undefined> {
  const listed = news.slice(0, MAX_LISTED);
  const found = await getTasks(
    core.db,
    listed.flatMap(({ taskId }) => taskId ?? []),
  );
  const subjects = listed.flatMap(({ taskId, refusalJson, at }): Subject | [] =>
    refusalJson
      ? JSON.parse(refusalJson)
      : (found.find(({ id, endedAt }) => id === taskId && endedAt === at.toISOString()) ?? []),
  );
  const [[first], [subject]] = [news, subjects];
  // A task has moved on just now. The next turn drops its news.
  if (!first || !subject || subjects.length < listed.length) return undefined;

  const [access, site] = [accessOf(core, destination), siteOf(core, destination)];
  if (destination.service !== "webhook")
    return CHATS[destination.service](bulletinOf(subjects, news.length, site), access);
  const type = isRefusedRun(subject) ? "automation.refused" : `task.${subject.status}`;
  return webhookPost(first.id, { type, timestamp: first.at, data: { ...subject, url: urlOf(site, subject) } }, access);
}

function outcomeOf(refusal: Refusal | undefined) {
  return {
    lastTriedAt: new Date(),
    lastError: refusal?.reason ?? null,
    failures: refusal?.isPassing ? { increment: 1 } : 0,
  };
}

function accessOf({ vault }: Core, { sealedAccess }: Row.Destination): Access {
  return JSON.parse(vault.unseal(sealedAccess)) as Access;
}

function siteOf({ config }: Core, { site }: Row.Destination): string {
  return config.publicUrl ?? site;
}
