import { expect, test } from "vitest";
import { gate } from "../support/gate.ts";
import { createRepo } from "../support/git.ts";
import { shell, tool } from "../support/model.ts";
import { startSuite } from "../support/suite.ts";

const { model, drydock } = await startSuite({
  DRYDOCK_CONCURRENCY: "1",
  DRYDOCK_MAX_STEPS: "5",
  DRYDOCK_MAX_TOKENS: "20000",
});
const repo = createRepo({ "README.md": "" });

test("tasks beyond the concurrency wait in order, and one that is cancelled there never starts", async () => {
  const held = gate();
  model.script("berth 1", [held.turn]);
  const ids = [];
  for (const n of [1, 2, 3, 4]) ids.push((await drydock.submit(repo, `berth ${n}`)).id);
  await held.reached();
  await drydock.until(ids[0], "running");
  const statuses = await Promise.all(ids.map(async (id) => (await drydock.task(id)).status));
  expect(statuses).toEqual(["running", "queued", "queued", "queued"]);
  expect((await drydock.cancel(ids[2])).status).toBe("cancelled");

  held.open();
  await drydock.until(ids[3], "completed");
  expect(model.requests.map(({ messages }) => messages[1].content)).toEqual(["berth 1", "berth 2", "berth 4"]);
});

test("the step budget ends a task and keeps its work", async () => {
  model.script("endless", Array(9).fill(shell("echo step >> steps")));
  const { id, errorCode, error } = await drydock.run(repo, "endless");
  expect([errorCode, error]).toEqual(["step_budget", expect.stringMatching(/5 steps.*DRYDOCK_MAX_STEPS/)]);
  expect(String(await drydock.diff(id))).toContain("@@ -0,0 +1,5 @@");
});

test("the token budget ends a task and keeps its work", async () => {
  model.script("wordy", [tool("write", { path: "essay", content: "word ".repeat(20_000) })]);
  expect(await drydock.run(repo, "wordy")).toMatchObject({ errorCode: "token_budget", result: { diff: { files: 1 } } });
});

test("broken tool calls are not asked for without end", async () => {
  model.script("garbled", Array(9).fill(tool("shell", '{"command": "ech')));
  expect((await drydock.run(repo, "garbled")).errorCode).toBe("model_incoherent");
  expect(model.requests.filter(({ marker }) => marker === "garbled")).toHaveLength(4);
});

test("while the disk is low, new tasks wait and old snapshots go", async () => {
  expect(await drydock.images()).not.toEqual([]);
  await drydock.restart({ DRYDOCK_MIN_FREE_DISK_MB: String(2 ** 40) });
  const { id } = await drydock.submit(repo, "when there is room");
  expect(await drydock.until(id, ({ step }) => step === "Waiting for disk space")).toMatchObject({ status: "queued" });
  await expect.poll(drydock.images).toEqual([]);

  await drydock.restart({ DRYDOCK_MIN_FREE_DISK_MB: undefined });
  await drydock.until(id, "completed");
});

test("snapshots past their budget go, the least recently used first", async () => {
  const weighing = (megabytes: number) =>
    createRepo({ ".drydock.yml": `setup: head -c ${megabytes}M /dev/zero > ~/ballast` });
  const [older, newer] = [weighing(20), weighing(20)];
  for (const one of [older, newer]) await drydock.run(one, "weigh in");
  await drydock.restart({ DRYDOCK_SNAPSHOT_BUDGET_MB: "35" });
  await expect.poll(drydock.images).toHaveLength(1);
  const { id } = await drydock.run(newer, "weigh in");
  expect(await drydock.events(id)).toContainEqual(
    expect.objectContaining({ text: expect.stringContaining("Reusing the snapshot") }),
  );
});

// Last, since it leaves later tasks too little time.
test("the time budget ends a command that is still running, and counts what was used before a takeover", async () => {
  const held = gate();
  model.script("half done", [shell("sleep 1.3"), held.turn]);
  const { id } = await drydock.submit(repo, "half done");
  await held.reached();
  await drydock.stop();
  held.open();
  await drydock.restart({ DRYDOCK_MAX_MINUTES: "0.02" });
  expect((await drydock.ended(id)).errorCode).toBe("time_budget");

  model.script("sleepy", [shell("sleep 600")]);
  expect(await drydock.run(repo, "sleepy")).toMatchObject({ status: "failed", errorCode: "time_budget" });
  await expect.poll(drydock.containers).toEqual([]);
});
