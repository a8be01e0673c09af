import { randomUUID } from "node:crypto";
import fc from "fast-check";
import { Webhook } from "standardwebhooks";
import { afterAll, expect, inject, onTestFinished, test } from "vitest";
import { readConfig } from "../../core/config.ts";
import { openCore } from "../../core/core.ts";
import { addRefusal } from "../../core/notifications/outbox.ts";
import { changeTask } from "../../core/tasks/change.ts";
import { CHATS } from "../../orchestrator/notifications/chats.ts";
import { deliver, deliverTest, dropOutdated } from "../../orchestrator/notifications/deliver.ts";
import { findDestination, saveDestination } from "../../orchestrator/notifications/destinations.ts";
import { send } from "../../orchestrator/notifications/post.ts";
import { isQuiet } from "../../orchestrator/notifications/quiet-hours.ts";
import { startNotifications } from "../../orchestrator/notifications/start.ts";
import { bulletinOf, MAX_LISTED } from "../../orchestrator/notifications/wording.ts";
import { DestinationChange } from "../../protocol/api/notifications.ts";
import { removeFolder, temporaryFolder } from "../support/folders.ts";
import { createDatabase } from "../support/services.ts";
import { FEISHU_SECRET, startService } from "./services.ts";

const [database, dataDir] = [await createDatabase(inject("databaseUrl")), temporaryFolder("data")];
const core = await openCore(readConfig({ DRYDOCK_DATA_DIR: dataDir }), database.url);
afterAll(async () => {
  await core.close();
  await database.drop();
  removeFolder(dataDir);
});

const { db } = core;
const actor = await db.user.create({ data: { login: "admin", role: "admin" } });
const caller = { actor: actor as never, site: "https://drydock.example" };
for (const name of ["/ours", "/theirs"])
  await db.repository.create({ data: { id: name, name, kind: "git", cloneUrl: name } });

async function destinationAt(service: string, fields = {}, access = {}) {
  const fake = await startService(service);
  const secret = service === "feishu" ? FEISHU_SECRET : undefined;
  const change = DestinationChange.parse({
    name: randomUUID(),
    access: { service, url: fake.url, secret, ...access },
    ...fields,
  });
  const { id, signingSecret } = await saveDestination(core, caller, change);
  onTestFinished(async () => {
    await db.destination.delete({ where: { id } });
    await fake.close();
  });
  const row = () => findDestination(core, id);
  return {
    ...fake,
    signingSecret,
    row,
    change: (to: object) => saveDestination(core, caller, { ...change, access: undefined, ...to }, id),
    pending: () => db.notification.count({ where: { destinationId: id } }),
    async turn() {
      await dropOutdated(core, id);
      await deliver(core, await row());
    },
  };
}

const move = (id: string, status, cause?) => changeTask(core, id, (change) => change.moveTo(status, cause));

async function taskThat(status: string, title = "Mend it", fields = {}, message = "Which one?") {
  const data = { id: randomUUID(), userId: actor.id, repositoryId: "/ours", title, attempts: 1, ...fields };
  await db.task.create({ data });
  await move(data.id, status, status === "completed" ? undefined : { code: "question", message });
  return data.id;
}

const answers =
  (status: number, headers = {}, body = "") =>
  (response) =>
    response.writeHead(status, headers).end(body);
const LOUD = "<!channel> @everyone <at id=all></at> ``` [x](https://evil.example) www.evil.example";

test.for(["slack", "discord", "feishu"])("%s gets a question as text, with a link to its task", async (service) => {
  const chat = await destinationAt(service);
  const id = await taskThat("waiting", "Fix @here", {}, LOUD);
  await chat.turn();
  const [{ raw, body }] = chat.messages;
  expect(raw).toMatch(/Needs an answer.*evil\.example/);
  expect(raw).toContain(`https://drydock.example/tasks/${id}`);
  expect(raw).not.toMatch(/<!channel|@everyone|@here|<at|https:\/\/evil|www\.evil/);
  if (service === "discord") {
    expect(body).toMatchObject({ allowed_mentions: { parse: [] }, flags: 4 });
    expect(body.content.split("```")).toHaveLength(3);
  }
  expect([await chat.pending(), (await chat.row()).lastError]).toEqual([0, null]);
});

test.for(["slack", "discord", "feishu"] as const)(
  "%s takes any title, question and number of tasks",
  async (service) => {
    const { url } = await destinationAt(service);
    const words = fc.oneof(
      fc.string({ unit: "binary" }),
      fc.constantFrom("&", "`", "汉", "😀", "://", "<!").map((unit) => unit.repeat(5000)),
    );
    const task = fc.record({ id: fc.uuid(), title: words, repo: words, status: fc.constant("failed"), error: words });
    const site = fc.constantFrom("http://127.0.0.1:7420", `https://example.com/${"long/".repeat(50)}`);
    await fc.assert(
      fc.asyncProperty(fc.array(task, { minLength: 1, maxLength: 9 }), site, async (tasks, at) => {
        const bulletin = bulletinOf(tasks.slice(0, MAX_LISTED) as never, tasks.length, at);
        expect(await send(CHATS[service](bulletin, { url, secret: FEISHU_SECRET }))).toBeUndefined();
      }),
      { seed: 9, numRuns: 60 },
    );
  },
);

test("a destination hears only of its statuses and repositories", async () => {
  const hook = await destinationAt("webhook", { statuses: ["failed", "waiting"], repos: ["/ours"] });
  await taskThat("completed");
  await taskThat("cancelled");
  await taskThat("failed", "Theirs", { repositoryId: "/theirs" });
  await taskThat("failed");
  await taskThat("waiting");
  expect(await hook.pending()).toBe(2);
  expect(await hook.change({ statuses: ["failed"] })).toMatchObject({ pending: 1 });
});

test("a chat that wants failures hears of an automation that could start no task", async () => {
  const [chat, other] = [await destinationAt("slack"), await destinationAt("slack", { statuses: ["completed"] })];
  await addRefusal(db, "/ours", { automationId: "a", batchId: "b", title: "Nightly", repo: "/ours", error: "Spent." });
  await chat.turn();
  expect(chat.messages[0].raw).toMatch(
    /could not start.*drydock\.example\/automations\/a\|.*Nightly \(\/ours\).*Spent/,
  );
  expect([await chat.pending(), await other.pending()]).toEqual([0, 0]);
});

test("what has piled up comes as one message, less what was dealt with", async () => {
  const chat = await destinationAt("slack");
  for (let n = 0; n < 8; n++) await taskThat("completed", `Chore ${n}`);
  await taskThat("waiting", "Urgent");
  await move(await taskThat("waiting", "Answered"), "queued");
  await taskThat("completed", "Archived", { archived: true });
  await db.task.update({ where: { id: await taskThat("completed", "Merged") }, data: { pullState: "merged" } });
  await chat.turn();
  await chat.turn();
  expect(chat.messages).toHaveLength(1);
  expect(chat.messages[0].raw).toMatch(/news of 9 tasks.*Urgent.*Chore 0.*Chore 4.*And 3 more/);
  expect(chat.messages[0].raw).not.toMatch(/Answered|Archived|Merged/);
});

test("a webhook is signed, waits as it is asked, and keeps its id when it is sent again", async () => {
  const hook = await destinationAt("webhook");
  hook.troubles.push(answers(429, { "retry-after": "1800" }), (response) => response.destroy());
  const id = await taskThat("failed");
  await hook.turn();
  const { dueAt, lastTriedAt, lastError } = await hook.row();
  expect([Math.round((+dueAt - +lastTriedAt) / 60_000), lastError]).toEqual([30, "HTTP 429"]);
  await hook.turn();
  await hook.turn();

  const [{ raw, headers }] = hook.messages;
  expect(new Webhook(hook.signingSecret).verify(raw, headers)).toMatchObject({
    type: "task.failed",
    data: { id, error: "Which one?", url: `https://drydock.example/tasks/${id}` },
  });
  expect(hook.requests.map((request) => request.headers["webhook-id"])).toEqual(Array(3).fill(headers["webhook-id"]));
  expect(await hook.row()).toMatchObject({ failures: 0, lastError: null });
});

test("an event that a webhook chokes on holds up no other", async () => {
  const hook = await destinationAt("webhook");
  hook.troubles.push(answers(500));
  for (const title of ["Poison", "Next"]) await taskThat("completed", title);
  await hook.turn();
  await hook.turn();
  expect(hook.requests.map(({ body }) => body.data.title)).toEqual(["Poison", "Next"]);
});

test("Feishu's refusals under HTTP 200 count, and only its rate limit is tried again", async () => {
  const chat = await destinationAt("feishu", {}, { secret: "wrong" });
  chat.troubles.push(answers(200, {}, '{"code":11232,"msg":"frequency limited"}'));
  await taskThat("completed");
  await chat.turn();
  expect(await chat.pending()).toBe(1);
  await chat.turn();
  expect([await chat.pending(), (await chat.row()).lastError]).toEqual([0, "Feishu's error 19021: sign match fail"]);
});

test("a redirect is not followed, and an error page does not give the URL away", async () => {
  const [hook, elsewhere] = [await destinationAt("webhook"), await destinationAt("webhook")];
  hook.troubles.push(
    answers(307, { location: elsewhere.url }),
    answers(404, {}, `Cannot POST ${new URL(hook.url).pathname}`),
  );
  await deliverTest(core, await hook.row());
  expect([(await hook.row()).lastError, elsewhere.requests]).toEqual([expect.stringContaining("redirects"), []]);
  await deliverTest(core, await hook.row());
  expect((await hook.row()).lastError).toBe("HTTP 404 Cannot POST /hooks/…");
});

test("a destination that hangs or is in its quiet hours holds up no other", async () => {
  const clock = (hours: number) => new Date(Date.now() + hours * 3_600_000).toISOString().slice(11, 16);
  const [dead, live] = [await destinationAt("slack"), await destinationAt("discord")];
  const quiet = await destinationAt("slack", { quietHours: { from: clock(-1), until: clock(1), timeZone: "UTC" } });
  dead.troubles.push(...Array(9).fill(() => {}));
  await taskThat("completed");
  const sender = startNotifications(core);
  onTestFinished(sender.stop);

  await expect.poll(() => [dead.requests.length > 0, live.messages.length]).toEqual([true, 1]);
  await expect.poll(async () => (await quiet.row()).dueAt.getTime() % 60_000).toBe(0);
  expect(quiet.requests).toEqual([]);
  await quiet.change({ quietHours: null });
  await expect.poll(() => quiet.messages).toHaveLength(1);
  await sender.stop();
  expect([await dead.pending(), live.requests.length]).toEqual([1, 1]);
});

test.for([
  ["2027-01-10T20:59Z", false],
  ["2027-01-10T21:00Z", true],
  ["2027-01-10T23:30Z", true],
  ["2027-01-11T06:00Z", false],
  ["2027-03-28T04:59Z", true],
  ["2027-03-28T05:00Z", false],
  ["2027-10-31T05:59Z", true],
] as const)("quiet from 22:00 until 07:00 in Berlin, at %s: %s", ([time, expected]) => {
  expect(isQuiet({ from: "22:00", until: "07:00", timeZone: "Europe/Berlin" }, new Date(time))).toBe(expected);
});

test.for([
  [{ quietHours: { from: "22:00", until: "07:00", timeZone: "Mars" } }, "not a time zone"],
  [{ quietHours: { from: "9pm", until: "07:00", timeZone: "UTC" } }, "Write a time as 22:00"],
  [{ access: { service: "slack", url: "https://me:word@example.com/" } }, "Leave the user and password out"],
  [{ access: { service: "slack", url: "file:///etc/hosts" } }, "starts with http"],
  [{ statuses: [] }, "Choose something"],
] as const)("%j is refused", ([fields, message]) => {
  expect(() => DestinationChange.parse({ name: "Team", ...fields })).toThrow(message);
});
