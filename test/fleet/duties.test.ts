import { afterAll, expect, inject, onTestFinished, test } from "vitest";
import { connectDatabase } from "../../core/database/client.ts";
import { migrate } from "../../core/database/migrations.ts";
import { bookPace, holdDuty, onDuty } from "../../core/duties.ts";
import { createDatabase } from "../support/services.ts";

const database = await createDatabase(inject("databaseUrl"));
await migrate(database.url);
const db = connectDatabase(database.url);
afterAll(() => db.$disconnect().then(database.drop));

const processOn = (port: number) => ({ db, log: console, config: { port, dataDir: "", leaseSeconds: 3 } });

test("one process of many gets a duty, and keeps it until its time is up", async () => {
  const processes = [1, 2, 3, 4].map(processOn);
  const answers = await Promise.all(processes.map((core) => holdDuty(core, "chore", 3600)));
  expect(answers.filter(Boolean)).toHaveLength(1);
  const [holder, rival] = [processes[answers.indexOf(true)], processes[answers.indexOf(false)]];
  expect([await holdDuty(rival, "chore", 3600), await holdDuty(holder, "chore", -1)]).toEqual([false, true]);
  expect([await holdDuty(rival, "chore", 3600), await holdDuty(holder, "chore", 3600)]).toEqual([true, false]);
});

test("work on duty runs in one process, and moves when that one stops", async () => {
  const running = new Set<number>();
  const start = (port: number) =>
    onDuty(processOn(port), "work", () => {
      running.add(port);
      return { stop: async () => void running.delete(port) };
    });
  const first = start(1);
  await expect.poll(() => [...running]).toEqual([1]);
  const second = start(2);
  await first.stop();
  await expect.poll(() => [...running]).toEqual([2]);
  await second.stop();
  expect(running.size).toBe(0);
});

test("acts that are booked at once are spaced, after a burst", async () => {
  const hour = 3_600_000;
  const waits = await Promise.all(Array.from({ length: 5 }, () => bookPace(db, "writes", hour, 2)));
  expect(waits.map((ms) => Math.round(ms / hour)).sort()).toEqual([0, 0, 1, 2, 3]);
});

test("sessions keep UTC, whatever options the database's URL has", async () => {
  const url = new URL(database.url);
  url.searchParams.set("options", "-c timezone=Asia/Tokyo");
  const elsewhere = connectDatabase(String(url));
  onTestFinished(() => elsewhere.$disconnect());
  expect(await elsewhere.$queryRaw`SELECT current_setting('timezone') AS zone`).toEqual([{ zone: "UTC" }]);
});
