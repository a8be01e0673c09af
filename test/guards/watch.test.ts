import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { readConfig } from "../../core/config.ts";
import { Failure } from "../../core/failure.ts";
import { type EngineFacts, requireRuntime, specification } from "../../worker/sandbox/specification.ts";
import { Watch, type Watched } from "../../worker/sandbox/watch.ts";

const config = readConfig({});
beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function watched(readings: Partial<Watched>) {
  const deeds = [];
  const watch = new Watch(
    {
      writtenMb: async () => 0,
      processes: async () => 3,
      freeMb: () => 1e6,
      crowd: () => 1,
      halt: ({ code }) => deeds.push(code),
      remove: async () => void deeds.push("removed"),
      ...readings,
    },
    config,
  );
  return { watch, deeds };
}

function inTurn(...values: number[]) {
  return () => (values.length > 1 ? values.shift() : values[0]);
}

test("on a disk that is nearly full, only a sandbox that is large and still growing goes", async () => {
  const [growing, resting, small] = [
    watched({ writtenMb: inTurn(2000, 3000), freeMb: inTurn(5000, 500) }),
    watched({ writtenMb: inTurn(3000), freeMb: inTurn(5000, 500) }),
    watched({ writtenMb: inTurn(10, 20, 30), freeMb: inTurn(500) }),
  ];
  await vi.advanceTimersByTimeAsync(10_000);
  expect([growing.deeds, resting.deeds, small.deeds]).toEqual([["sandbox_disk", "removed"], [], []]);
});

test("a moment at the limit of processes, or a few commands that run out of memory, end nothing", async () => {
  const { watch, deeds } = watched({ processes: inTurn(1024, 10, 1024, 10) });
  for (let kills = 0; kills < 4; kills++) {
    for (let reports = 0; reports < 6; reports++) {
      watch.noteMemoryKill();
      await vi.advanceTimersByTimeAsync(300);
    }
    await vi.advanceTimersByTimeAsync(3000);
  }
  expect(deeds).toEqual([]);
  watch.noteMemoryKill();
  expect(deeds).toEqual(["sandbox_memory"]);
});

test("200 sandboxes cost at most 20 looks a second, and none once they are gone", async () => {
  const writtenMb = vi.fn(async () => 0);
  const crowd = Array.from({ length: 200 }, () => watched({ writtenMb, crowd: () => 200 }));
  await vi.advanceTimersByTimeAsync(60_000);
  const looks = writtenMb.mock.calls.length;
  expect(looks).toBeGreaterThanOrEqual(4 * 200);
  expect(looks).toBeLessThanOrEqual(20 * 60);
  for (const { watch } of crowd) watch.stop();
  await vi.advanceTimersByTimeAsync(60_000);
  expect(writtenMb).toHaveBeenCalledTimes(looks);
});

test("a failure keeps its own name unless a limit explains it", async () => {
  const nameOf = async (watch: Watch, message: string) => {
    const explained = watch.explain(new Failure("sandbox_error", message));
    await vi.advanceTimersByTimeAsync(500);
    return ((await explained) as Failure).code;
  };
  expect(await nameOf(watched({}).watch, "fatal: bad object")).toBe("sandbox_error");
  expect(await nameOf(watched({}).watch, "spawn git EAGAIN")).toBe("sandbox_processes");
  expect(await nameOf(watched({ writtenMb: async () => 1e6 }).watch, "git ended with SIGXFSZ")).toBe("sandbox_disk");
});

test("the runtime is passed on if the engine lists it, or can find a shim by itself", () => {
  const engine = (ServerVersion: string) =>
    ({ ServerVersion, Runtimes: { runc: {}, runsc: {} } }) as unknown as EngineFacts;
  const using = (name: string) => readConfig({ DRYDOCK_SANDBOX_RUNTIME: name });
  requireRuntime(using("runsc"), engine("20.10.24"));
  requireRuntime(using("io.containerd.kata.v2"), engine("28.2.2"));
  expect(() => requireRuntime(using("io.containerd.kata.v2"), engine("20.10.24"))).toThrow("only runc, runsc");
  expect(specification(using("runsc"), engine("28.2.2"), false).HostConfig.Runtime).toBe("runsc");
});
