import { expect, test } from "vitest";
import { startDrydock } from "../support/drydock.ts";
import { gate } from "../support/gate.ts";
import { createRepo } from "../support/git.ts";
import { shell } from "../support/model.ts";
import { startSuite } from "../support/suite.ts";

// Small limits, so that reaching them does not disturb the machine.
const { model, drydock } = await startSuite({
  DRYDOCK_CONCURRENCY: "8",
  DRYDOCK_SANDBOX_PROCESSES: "48",
  DRYDOCK_SANDBOX_MEMORY_MB: "128",
  DRYDOCK_SANDBOX_DISK_MB: "24",
  DRYDOCK_SANDBOX_CPUS: "0.3",
});
const repo = createRepo({ "README.md": "" });

const KEEP = "echo kept > work.txt";
const OVERRUNS = {
  "forks without end": ["sandbox_processes", "48 processes", "while :; do sleep 600 & done"],
  "forks in the background": [
    "sandbox_processes",
    "48 processes",
    "spread() { spread & spread & sleep 600; }; spread & sleep 600",
  ],
  "eats memory": ["sandbox_memory", "128 MB of memory", "while :; do tail /dev/zero; done"],
  "writes many files": [
    "sandbox_disk",
    "24 MB of files",
    "for n in {1..30}; do head -c 1M /dev/zero > /tmp/$n; done; sleep 600",
  ],
  "writes one endless file": ["sandbox_disk", "24 MB of files", "cat /dev/zero > ~/endless; sleep 600"],
};

test("tasks that overrun end with their causes and keep their work, while their neighbour finishes", async () => {
  const held = gate(shell("echo calm > calm.txt"));
  model.script("calm neighbour", [held.turn]);
  const neighbour = await drydock.submit(repo, "calm neighbour");
  await held.reached();

  await Promise.all(
    Object.entries(OVERRUNS).map(async ([prompt, [errorCode, limit, command]]) => {
      model.script(prompt, [shell(KEEP), shell(command)]);
      const task = await drydock.run(repo, prompt);
      expect(task, prompt).toMatchObject({ status: "failed", errorCode, error: expect.stringContaining(limit) });
      expect(String(await drydock.diff(task.id)), prompt).toContain("+kept\n");
    }),
  );
  held.open();
  await drydock.until(neighbour.id, "completed");
  await expect.poll(drydock.containers).toEqual([]);
});

test.concurrent("a sandbox that dies for want of memory says so", async () => {
  // The kernel picks the largest process, and none of these is as large as the agent's own.
  model.script("many small mouths", [
    shell(
      "head -c 31M /dev/zero > /dev/shm/a; for n in {1..30}; do (x=$(printf %4000000s); read -t 600 <> <(:)) & done; wait",
    ),
  ]);
  expect(await drydock.run(repo, "many small mouths")).toMatchObject({ status: "failed", errorCode: "sandbox_memory" });
});

test.concurrent("tests that overrun are failed tests, and the result is kept", async () => {
  const tested = createRepo({ ".drydock.yml": "test: cat /dev/zero > /tmp/endless || sleep 600\n" });
  const { id } = await drydock.client.call("checkEnvironment", { body: { repo: tested.path } });
  const { status, result } = await drydock.ended(id);
  expect([status, result.proof.verdict]).toEqual(["completed", "failed"]);
  expect(result.proof.warnings.join()).toContain("24 MB of files");
});

test.concurrent("a runtime that the engine lacks stops start-up, and the message names those that it has", async () => {
  await expect(startDrydock({ env: { DRYDOCK_SANDBOX_RUNTIME: "absent" } })).rejects.toThrow(
    /DRYDOCK_SANDBOX_RUNTIME: The Docker engine has no runtime absent, only .*runc/,
  );
});
