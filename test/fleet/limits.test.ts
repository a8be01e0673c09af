import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, utimesSync, writeFileSync } from "node:fs";
import { totalmem } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import pLimit from "p-limit";
import { expect, test } from "vitest";
import { readConfig } from "../../core/config.ts";
import { thoseThatFit } from "../../core/jobs/admission.ts";
import { Capacity } from "../../worker/fleet/capacity.ts";
import { MirrorShelf } from "../../worker/git/mirror-shelf.ts";
import { temporaryFolder } from "../support/folders.ts";

test("admission passes no limit, and holds back no job that would fit", () => {
  const job = fc.record({
    userId: fc.constantFrom("ann", "bob", "cy"),
    repositoryId: fc.constantFrom("api", "web", "docs"),
    admitted: fc.boolean(),
  });
  const limit = fc.option(fc.integer({ min: 1, max: 5 }), { nil: undefined });
  const property = fc.property(fc.array(job, { size: "medium" }), limit, limit, (drawn, perUser, perRepository) => {
    const jobs = drawn.map((one, id) => ({ ...one, id }));
    const ids = thoseThatFit(jobs, { concurrencyPerUser: perUser, concurrencyPerRepository: perRepository });
    const running = jobs.filter(({ id, admitted }) => admitted || ids.includes(id));
    const room = ({ userId, repositoryId }) =>
      Math.min(
        (perUser ?? Infinity) - running.filter((one) => one.userId === userId).length,
        (perRepository ?? Infinity) - running.filter((one) => one.repositoryId === repositoryId).length,
      );
    for (const one of jobs.filter(({ admitted }) => !admitted)) {
      if (ids.includes(one.id)) expect(room(one)).toBeGreaterThanOrEqual(0);
      else expect(room(one)).toBeLessThanOrEqual(0);
    }
  });
  fc.assert(property, { seed: 8 });
});

function capacityOf(engine: object, env: Record<string, string> = {}, heavySlots = pLimit(1)): Capacity {
  const config = readConfig({ DRYDOCK_DATA_DIR: temporaryFolder("data"), DRYDOCK_MIN_FREE_DISK_MB: "1", ...env });
  return new Capacity(config, { NCPU: 2, MemTotal: totalmem(), DockerRootDir: "/none", ...engine }, heavySlots);
}

test.each([
  [1, 1, 1],
  [2, 24, 23],
  [2, 256, 32],
])("%i cores and %i GiB make %i slots", (NCPU, gibibytes, slots) => {
  const capacity = capacityOf({ NCPU, MemTotal: gibibytes * 2 ** 30 });
  expect([capacity.obstacle(slots - 1), capacity.obstacle(slots)]).toEqual([undefined, "full"]);
});

test("with little free memory a worker takes one task and no more", () => {
  const capacity = capacityOf({}, { DRYDOCK_CONCURRENCY: "9", DRYDOCK_MIN_FREE_MEMORY_MB: String(2 ** 30) });
  expect([capacity.obstacle(0), capacity.obstacle(1)]).toEqual([undefined, "low_memory"]);
});

test("a low disk and busy cores leave work to other workers, if there are any", () => {
  const heavySlots = pLimit(1);
  for (const _ of [1, 2]) void heavySlots(() => new Promise(() => {}));
  const capacity = capacityOf({}, { DRYDOCK_MIN_FREE_DISK_MB: String(2 ** 40) }, heavySlots);
  expect([capacity.obstacle(0), capacity.shouldYield]).toEqual([undefined, false]);
  capacity.hasColleagues = true;
  expect([capacity.obstacle(0), capacity.shouldYield]).toEqual(["low_disk", true]);
});

test("mirrors past their budget go, the least recently used first, but none that is in use", async () => {
  const shelf = new MirrorShelf(temporaryFolder("mirrors"));
  const ids = ["needed", "opened", "old", "recent"];
  for (const [age, id] of ids.entries()) {
    mkdirSync(join(shelf.pathOf(id), "lfs"), { recursive: true });
    writeFileSync(join(shelf.pathOf(id), "lfs", "object"), randomBytes(2 ** 20));
    utimesSync(shelf.pathOf(id), age, age);
  }
  shelf.noteUse("opened");
  const left = () => ids.filter((id) => existsSync(shelf.pathOf(id)));

  await shelf.sweep(3.5 * 2 ** 20, (id) => id === "needed");
  expect(left()).toEqual(["needed", "opened", "recent"]);
  await shelf.sweep(0, (id) => id === "needed");
  expect(left()).toEqual(["needed", "opened"]);
});

test.each([
  ["registry.example.com/team/snapshots", true],
  ["localhost:5000/snapshots", true],
  ["registry:5000/snapshots", true],
  // The engine would take this for a name on its default, public registry.
  ["team/snapshots", false],
  ["registry.example.com/snapshots:latest", false],
  ["https://registry.example.com/snapshots", false],
])("%s as the registry of snapshots: %s", (name, isAccepted) => {
  const read = expect(() => readConfig({ DRYDOCK_SNAPSHOT_REGISTRY: name }));
  (isAccepted ? read.not : read).toThrow("DRYDOCK_SNAPSHOT_REGISTRY");
});

test("a lock that git left long ago is removed, and one in use is not", async () => {
  const shelf = new MirrorShelf(temporaryFolder("mirrors"));
  const [stale, fresh, ref] = ["main.lock", "next.lock", "main"].map((name) => join(shelf.pathOf("one"), name));
  mkdirSync(shelf.pathOf("one"));
  for (const file of [stale, fresh, ref]) writeFileSync(file, "");
  for (const file of [stale, ref]) utimesSync(file, 0, 0);
  await shelf.removeStaleLocks();
  expect([stale, fresh, ref].map(existsSync)).toEqual([false, true, true]);
});
