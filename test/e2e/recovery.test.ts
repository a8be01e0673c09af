import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { type Drydock, startDrydock } from "../support/drydock.ts";
import { gate } from "../support/gate.ts";
import { createRepo } from "../support/git.ts";
import { shell, startModel } from "../support/model.ts";
import type { Environment } from "../support/process.ts";
import { startRedis } from "../support/redis.ts";
import { execute } from "../support/services.ts";

const model = await startModel();
afterAll(() => model.close());

async function start(env: Environment): Promise<Drydock> {
  const drydock = await startDrydock({ model, env });
  onTestFinished(() => drydock.close(), 90_000);
  return drydock;
}

/** An agent that appends one line, so that doing its work twice would show, and then waits. */
function heldAgent(marker: string) {
  const held = gate();
  model.script(marker, [shell("echo once >> work"), held.turn]);
  return held;
}

const isRunning = (pid: string) => /^[^Z]/.test(String(spawnSync("ps", ["-o", "stat=", "-p", pid]).stdout).trim());

test("with the embedded database, tasks outlive kill -9 and Ctrl-C, and nothing is left behind", async () => {
  const drydock = await start({ DRYDOCK_DATABASE_URL: undefined, DRYDOCK_CONCURRENCY: "2" });
  const repo = createRepo({ "README.md": "" });
  const held = heldAgent("survive");
  const ids = [];
  for (const n of [1, 2, 3]) ids.push((await drydock.submit(repo, `survive ${n}`)).id);

  await held.reached(2);
  await drydock.kill();
  await drydock.restart();

  await held.reached(4);
  expect((await drydock.task(ids[2])).status).toBe("queued");
  const [postgres] = readFileSync(join(drydock.dataDir, "postgres/postmaster.pid"), "utf8").split("\n");
  expect(isRunning(postgres)).toBe(true);
  expect(await drydock.stop()).toBe(0);
  expect(isRunning(postgres)).toBe(false);
  await expect.poll(drydock.containers).toEqual([]);

  held.open();
  await drydock.restart();
  for (const id of ids) {
    const { result } = await drydock.until(id, "completed");
    expect(repo.files(result.branch).work).toBe("once\n");
  }
  expect(repo.branches().size).toBe(4);
  expect(await drydock.containers()).toEqual([]);
});

test("on Redis, tasks run that were waiting when it was wiped, or submitted while it was down", async () => {
  const redis = await startRedis();
  onTestFinished(() => redis.close());
  const drydock = await start({ DRYDOCK_REDIS_URL: redis.url, DRYDOCK_CONCURRENCY: "1" });
  const repo = createRepo({ "README.md": "" });
  const held = heldAgent("running");
  const tasks = [await drydock.submit(repo, "running"), await drydock.submit(repo, "waiting")];
  await held.reached();

  await redis.stop();
  tasks.push(await drydock.submit(repo, "late"));
  expect(await (await drydock.fetch("/healthz")).json()).toMatchObject({ message: "The queue does not answer." });
  held.open();
  await redis.restart();

  for (const { id } of tasks) await drydock.until(id, "completed");
  expect(repo.branches().size).toBe(2);
  expect((await drydock.fetch("/healthz")).status).toBe(200);

  await redis.stop();
  expect(await drydock.stop()).toBe(0);
  expect(drydock.output()).not.toContain("did not stop cleanly");
});

describe("on a database server", () => {
  let drydock: Drydock;
  beforeAll(async () => {
    drydock = await startDrydock({ model });
    return () => drydock.close();
  });
  const repo = createRepo({ "README.md": "" });

  test("tasks go on after the database has cut every connection", async () => {
    const held = heldAgent("cut off");
    const { id } = await drydock.submit(repo, "cut off");
    await held.reached();

    await execute(
      drydock.env.DRYDOCK_DATABASE_URL,
      "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()",
    );
    await expect.poll(async () => (await drydock.fetch("/healthz")).status).toBe(200);
    held.open();
    expect(repo.files((await drydock.until(id, "completed")).result.branch).work).toBe("once\n");
    expect((await drydock.run(repo, "afterwards")).status).toBe("completed");
  });

  test("a frozen worker loses its task to another, and can write nothing when it wakes", async () => {
    const frozen = drydock;
    const databaseUrl = frozen.env.DRYDOCK_DATABASE_URL;
    const branchesBefore = repo.branches().size;
    const held = gate(shell("echo frozen > winner"));
    let turns = 0;
    model.script("contested", [() => (turns++ ? shell("echo other > winner") : held.turn())]);
    const { id } = await frozen.submit(repo, "contested");
    await held.reached();
    await frozen.until(id, ({ step }) => step === "Thinking");
    const other = await start({ DRYDOCK_DATABASE_URL: databaseUrl });

    process.kill(frozen.pid(), "SIGSTOP");
    try {
      held.open();
      // This stands for waiting out the lease.
      await execute(databaseUrl, `UPDATE "Job" SET "heldUntil" = now() - interval '1 day'`);
      await other.until(id, "completed");
    } finally {
      process.kill(frozen.pid(), "SIGCONT");
    }
    const completed = await other.task(id);

    await expect.poll(() => frozen.containers()).toEqual([]);
    await frozen.stop();
    expect(await other.task(id)).toEqual(completed);
    expect(repo.branches().size).toBe(branchesBefore + 1);
    expect(repo.files(completed.result.branch).winner).toBe("other\n");
  });
});
