import { text } from "node:stream/consumers";
import { Queue } from "bullmq";
import { Redis } from "ioredis";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { follow } from "../bench/drydock.ts";
import { testServices } from "../support/drydock.ts";
import { createFleet } from "../support/fleet.ts";
import { gate } from "../support/gate.ts";
import { createRepo } from "../support/git.ts";
import type { Drydock } from "../support/launch.ts";
import { serve } from "../support/loopback.ts";
import { shell, startModel, textOf } from "../support/model.ts";
import { startRedis } from "../support/redis.ts";
import { execute } from "../support/services.ts";

const spans = [];
const [model, redis, collector] = await Promise.all([
  startModel(),
  startRedis(),
  serve(async (request, response) => {
    const { resourceSpans } = JSON.parse(await text(request));
    spans.push(...resourceSpans.flatMap(({ scopeSpans }) => scopeSpans.flatMap((scope) => scope.spans)));
    response.end("{}");
  }),
]);
const env = {
  DRYDOCK_REDIS_URL: redis.url,
  DRYDOCK_CONCURRENCY: "1",
  DRYDOCK_LOG_LEVEL: "info",
  OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
  OTEL_BSP_SCHEDULE_DELAY: "100",
};
const fleet = await createFleet(testServices(), { model, env });
afterAll(async () => {
  await fleet.close();
  await Promise.all([model.close(), redis.close(), collector.close()]);
});
const [front, other] = await Promise.all([fleet.add("orchestrator"), fleet.add("orchestrator")]);
const repo = createRepo({ ".drydock.yml": "setup: none\ntest: 'true'" });
let first: Drydock;
let second: Drydock;

const health = async (of: Drydock, path = "/healthz") => {
  const response = await of.fetch(path);
  return [response.status, await response.text()];
};
const roster = async () =>
  (await other.client.call("listWorkers", {})).items.map(({ name, state }) => `${name} ${state}`);
const metrics = async (of: Drydock) => (await of.fetch("/metrics")).text();

test("a task waits for the first worker, and its events reach a browser on another orchestrator", async () => {
  expect(await health(front)).toEqual([503, expect.stringContaining("No worker is running")]);
  expect(await health(front, "/livez")).toEqual([200, '{"status":"ok"}']);
  model.script("early", [shell("echo one > work")]);
  const { id } = await front.submit(repo, "early");
  const followed = follow(other, id, "completed");
  expect(await metrics(other)).toContain('drydock_jobs{kind="attempt",state="queued"} 1');

  first = await fleet.add("worker", { DRYDOCK_WORKER_NAME: "first" });
  expect(repo.files(await followed).work).toBe("one\n");
  await expect.poll(roster).toEqual(["first ready"]);
  expect((await health(front))[0]).toBe(200);
});

test("each phase shows in one trace, in the worker's metrics and in its log", async () => {
  await expect.poll(() => spans.map(({ name }) => name)).toContain("publish");
  const inside = (job: string) => {
    const { spanId } = spans.find(({ name }) => name === job);
    return spans.filter(({ parentSpanId }) => parentSpanId === spanId).map(({ name }) => name);
  };
  expect(inside("attempt")).toEqual(["queued", "preparing", "running", "collecting", "verifying"]);
  expect(inside("publish")).toEqual(["queued", "publishing"]);
  expect(new Set(spans.map(({ traceId }) => traceId)).size).toBe(1);

  expect(await metrics(first)).toContain('drydock_phase_seconds_count{phase="verifying"} 1');
  expect(await metrics(first)).toContain('drydock_jobs_ended_total{kind="publish",ending="completed"} 1');
  const lines = first
    .output()
    .match(/^\{.*/gm)
    .map((line) => JSON.parse(line));
  expect(lines).toContainEqual(expect.objectContaining({ level: "info", kind: "attempt", ending: "completed" }));
});

test("a backlog in one repository holds up neither another's task nor an urgent one", async () => {
  const held = gate();
  model.script("turn 0", [held.turn]);
  await front.submit(repo, "turn 0");
  await held.reached();
  for (const n of [1, 2, 3]) await front.submit(repo, `turn ${n}`);
  const { id } = await front.submit(repo, "turn of the idle", { priority: "low" });
  await front.submit(createRepo({ "README.md": "" }), "turn of another");
  await front.submit(repo, "turn of the urgent", { priority: "high" });
  await expect.poll(roster).toEqual(["first full"]);

  held.open();
  await front.until(id, "completed");
  const order = model.requests.flatMap(({ messages }) => /turn (\d|of [a-z ]+)/.exec(textOf(messages[1]))?.[1] ?? []);
  expect(order).toEqual(["0", "of the urgent", "1", "of another", "2", "3", "of the idle"]);
});

test("cancelling many tasks at once starts none of those that were waiting", async () => {
  const held = gate();
  model.script("doomed", [held.turn]);
  const tasks = [];
  for (let n = 0; n < 5; n++) tasks.push((await front.submit(repo, "doomed")).id);
  await held.reached();
  const [running, ...waiting] = tasks;
  // Refusing these takes the time in which the first task's slot would be handed on.
  const unknown = Array.from({ length: 150 }, (_, n) => `unknown-${n}`);
  const body = { action: "cancel", tasks: [running, ...unknown, ...waiting] };
  expect((await front.client.call("changeTasks", { body })).refused).toHaveLength(unknown.length);
  await front.until(running, "cancelled");
  for (const id of waiting) {
    const statuses = (await front.events(id)).flatMap(({ status }) => status ?? []);
    expect(statuses).toEqual(["queued", "cancelled"]);
  }
});

test("a queue that answers but gives workers nothing is not healthy", async () => {
  const connection = new Redis(redis.url);
  const [meta] = await connection.keys("*:attempt:meta");
  const queue = new Queue("attempt", { connection, prefix: meta.replace(":attempt:meta", "") });
  onTestFinished(() => queue.close().then(() => connection.disconnect()));

  await queue.pause();
  const { id } = await front.submit(repo, "stuck");
  // This stands for a long wait.
  await execute(fleet.databaseUrl, `UPDATE "Job" SET "queuedAt" = now() - interval '1 hour'`);
  await expect.poll(() => health(other)).toEqual([503, expect.stringContaining("the queue gives workers none")]);
  await queue.resume();
  await front.until(id, "completed");
  expect((await health(other))[0]).toBe(200);
});

test("on SIGTERM a worker finishes its task and takes no other, and a new worker leaves its container alone", async () => {
  const held = gate();
  model.script("last orders", [shell("echo once >> work"), held.turn]);
  const { id } = await front.submit(repo, "last orders");
  await held.reached();
  const exited = first.end("SIGTERM", 120_000);
  await expect.poll(roster).toEqual(["first draining"]);
  expect(await health(first)).toEqual([503, '{"state":"draining"}']);
  expect(await health(front)).toEqual([503, expect.stringContaining("draining")]);

  const late = await front.submit(repo, "too late");
  second = await fleet.add("worker", { DRYDOCK_WORKER_NAME: "second", DRYDOCK_DRAIN_MINUTES: "0" });
  await front.until(late.id, "completed");
  held.open();
  expect(await exited).toBe(0);
  expect(repo.files((await front.until(id, "completed")).result.branch).work).toBe("once\n");
  expect((await front.events(id)).filter(({ status }) => status === "running")).toHaveLength(1);
  await expect.poll(roster).toEqual(["second ready"]);
  expect(await first.containers()).toEqual([]);
});

test("at the end of its drain a worker hands its task on, with the work so far", async () => {
  const held = gate();
  model.script("hand over", [shell("echo once >> work"), held.turn]);
  const { id } = await front.submit(repo, "hand over");
  await held.reached();
  expect(await second.end("SIGTERM")).toBe(0);
  expect(await front.task(id)).toMatchObject({ status: "queued" });

  held.open();
  await first.restart({ DRYDOCK_CONCURRENCY: "3", DRYDOCK_CONCURRENCY_PER_REPOSITORY: "1" });
  expect(repo.files((await front.until(id, "completed")).result.branch).work).toBe("once\n");
});

test("a repository at its limit takes no more slots, and goes on when its task ends", async () => {
  await Promise.all([front.restart({ DRYDOCK_CONCURRENCY_PER_REPOSITORY: "1" }), other.stop()]);
  const held = gate();
  model.script("limited", [held.turn]);
  await front.submit(repo, "limited 1");
  const { id } = await front.submit(repo, "limited 2");
  await held.reached();
  expect((await front.run(createRepo({ "README.md": "" }), "free")).status).toBe("completed");
  expect(await front.task(id)).toMatchObject({
    status: "queued",
    step: expect.stringContaining("Waiting for other tasks"),
  });
  expect(await front.client.call("listWorkers", {})).toMatchObject({ queued: 0, heldBack: 1, problem: null });

  held.open();
  await front.until(id, "completed");
});
