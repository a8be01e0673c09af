// Two orchestrators on Redis, and no worker: the first task stays queued, so every later run is skipped.
import { Redis } from "ioredis";
import pg from "pg";
import { afterAll, expect, test } from "vitest";
import { startDrydock } from "../support/drydock.ts";
import { createRepo } from "../support/git.ts";
import { CLOSED_ADDRESS } from "../support/loopback.ts";
import { startRedis } from "../support/redis.ts";

const redis = await startRedis();
const model = { url: `http://${CLOSED_ADDRESS}/v1`, apiKey: "unused" };
const env = { DRYDOCK_REDIS_URL: redis.url, DRYDOCK_SCHEDULE_MIN_SECONDS: "1", DRYDOCK_LEASE_SECONDS: "3" };
const first = await startDrydock({ role: "orchestrator", model, env });
const { DRYDOCK_DATABASE_URL } = first.env;
const second = await startDrydock({ role: "orchestrator", model, env: { ...env, DRYDOCK_DATABASE_URL } });
const db = new pg.Pool({ connectionString: DRYDOCK_DATABASE_URL });
const keys = new Redis(redis.url).on("error", () => {});
afterAll(async () => {
  keys.disconnect();
  await Promise.all([db.end(), second.close()]);
  await first.close();
  await redis.close();
});

const patiently = { timeout: 30_000 };
const repo = createRepo({ a: "" }).path;
const create = (cron: string) =>
  first.client.call("createAutomation", { body: { name: cron, prompt: "Tick", repos: [repo], schedule: { cron } } });
const runsOf = async (automation: string) =>
  (await second.client.call("listBatches", { query: { automation, limit: 100 } })).items;

test("each time fires once, and schedulers that Redis lost come back", async () => {
  const { id, nextAt } = await create("* * * * * *");
  const schedulers = async () => (await keys.keys("*:clock:repeat")).length;
  await expect.poll(schedulers, patiently).toBe(1);
  await redis.restart();
  await expect.poll(schedulers, patiently).toBe(1);
  const before = (await runsOf(id)).length;
  await expect.poll(async () => (await runsOf(id)).length, patiently).toBeGreaterThan(before + 2);

  const { length: runs } = await runsOf(id);
  expect(runs).toBeLessThanOrEqual((Date.now() - Date.parse(nextAt)) / 1000 + 2);
  expect((await first.client.call("listTasks", {})).items).toHaveLength(1);
  await second.client.call("deleteAutomation", { params: { automationId: id } });
  await expect.poll(schedulers, patiently).toBe(0);
});

test("times that were missed make one run, and a run that a crash cut short is finished", async () => {
  const { id } = await create("0 0 29 2 *");
  await db.query(`UPDATE "Automation" SET "nextAt" = now() - interval '9 years' WHERE id = $1`, [id]);
  const counts = async () => (await runsOf(id)).map((run) => run.counts.started);
  await expect.poll(counts, patiently).toEqual([1]);
  const tasks = async () => (await first.client.call("listTasks", {})).items.length;
  const made = await tasks();

  // As if its process had died between making the task and noting that.
  await db.query(`
    UPDATE "Batch" SET json = '{"options": {"prompt": "Tick"}}', "createdAt" = now() - interval '1 hour';
    UPDATE "BatchItem" SET outcome = 'pending', "taskId" = NULL`);
  await expect.poll(counts, patiently).toEqual([1]);
  expect(await tasks()).toBe(made);
});

test("a batch stores for each task what a submission of its own would", async () => {
  const body = { prompt: "Twins", attempts: 2, mode: "plan", priority: "high", base: "main", maxCost: 2 } as const;
  const alone = await first.client.call("createTask", { body: { ...body, repo } });
  const { items } = await first.client.call("createBatch", {
    body: { ...body, repos: [repo, createRepo({ a: "" }).path] },
  });
  const OWN = "{id,number,taskId,runId,attemptId,repositoryId,idempotencyKey,line,turn,at,createdAt,queuedAt}";
  async function rowsOf(id: string) {
    const ofRun = `"runId" IN (SELECT id FROM "Run" WHERE "taskId" = $1)`;
    const [ofTask, all] = [`"taskId" = $1`, {}];
    const tables = { Task: "id = $1", Message: ofTask, Event: ofTask, Run: ofTask, Attempt: ofRun, Job: ofRun };
    for (const [table, where] of Object.entries(tables))
      all[table] = (
        await db.query(`SELECT to_jsonb(t) - $2::text[] AS row FROM "${table}" t WHERE ${where} ORDER BY 1`, [id, OWN])
      ).rows;
    return all;
  }
  const expected = await rowsOf(alone.id);
  expect([items.length, expected.Job.length]).toEqual([2, 2]);
  for (const { task } of items) expect(await rowsOf(task.id)).toEqual(expected);
});
