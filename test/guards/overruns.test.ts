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
  DRYDOCK_SANDBOX_CPUS: "0.5",
});
const repo = createRepo({ "README.md": "" });

const KEEP = "echo kept > work.txt";
/** `read -u 3` then waits for ever, and needs no process to do so. */
const NEVER = "exec 3<> <(:)";
const OVERRUNS = {
  "forks without end": ["sandbox_processes", "48 processes", "while :; do read -u 3 & done"],
  "forks in the background": [
    "sandbox_processes",
    "48 processes",
    "spread() { spread & spread & read -u 3; }; while :; do spread & done",
  ],
  "eats memory": ["sandbox_memory", "128 MB of memory", "while :; do tail /dev/zero; done"],
  // With the agent's rank, none of these is as large as the agent, so the kernel takes that and the container ends.
  "takes the agent with it": [
    "sandbox_memory",
    "128 MB of memory",
    "echo 0 > /proc/self/oom_score_adj; for n in {1..20}; do (printf -v x %8000000s; read -u 3) & done",
  ],
  "writes many files": ["sandbox_disk", "24 MB of files", "for n in {1..30}; do head -c 1M /dev/zero > /tmp/$n; done"],
  "writes one endless file": ["sandbox_disk", "24 MB of files", "cat /dev/zero > ~/endless"],
};

test("tasks that overrun end with their causes and keep their work, while their neighbour finishes", async () => {
  // A git that is killed leaves such a lock.
  const held = gate(shell("echo calm > calm.txt; touch /var/lib/drydock/git/index.lock"));
  model.script("calm neighbour", [shell("true"), held.turn]);
  const neighbour = await drydock.submit(repo, "calm neighbour");
  await held.reached();

  await Promise.all(
    Object.entries(OVERRUNS).map(async ([prompt, [errorCode, limit, command]]) => {
      // The shell may be killed too, or give up forking, and the agent then tries again.
      model.script(prompt, [shell(KEEP), ...Array(7).fill(shell(`${NEVER}; ${command}; read -u 3`))]);
      const task = await drydock.ended((await drydock.submit(repo, prompt)).id, 170_000);
      expect(task, prompt).toMatchObject({ status: "failed", errorCode, error: expect.stringContaining(limit) });
      const notices = (await drydock.events(task.id)).flatMap((event) => (event.type === "notice" ? event.text : []));
      expect(task.result, `${prompt}: ${notices.join("\n")}`).not.toBeNull();
      expect(String(await drydock.diff(task.id)), prompt).toContain("+kept\n");
    }),
  );
  held.open();
  expect((await drydock.until(neighbour.id, "completed")).result.diff.files).toBe(1);
  await expect.poll(drydock.containers).toEqual([]);
});

test.concurrent("tests that overrun are failed tests, and the result is kept", async () => {
  const tested = createRepo({ ".drydock.yml": "test: cat /dev/zero > /tmp/endless || sleep 600\n" });
  const { id } = await drydock.client.call("checkEnvironment", { body: { repo: tested.path } });
  const { status, result } = await drydock.ended(id, 170_000);
  expect([status, result.proof.verdict]).toEqual(["completed", "failed"]);
  expect(result.proof.warnings.join()).toContain("24 MB of files");
});

test.concurrent("a runtime that the engine lacks stops start-up, and the message names those that it has", async () => {
  await expect(startDrydock({ env: { DRYDOCK_SANDBOX_RUNTIME: "absent" } })).rejects.toThrow(
    /DRYDOCK_SANDBOX_RUNTIME: The Docker engine has no runtime absent, only .*runc/,
  );
});
