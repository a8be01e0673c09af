import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { commandOf, isLinux, waitForExit } from "../../infra/processes.ts";

function start(...args) {
  const child = spawn("sh", ["-c", ...args]);
  onTestFinished(() => void child.kill("SIGKILL"));
  return child;
}

test("a process that is changing its program is not taken for dead", async () => {
  const again = 'exec sh -c "$0" "$0" marker';
  const { pid } = start(again, again, "marker");
  for (let look = 0; look < 100; look++) expect(await commandOf(pid)).toContain("marker");
});

test.runIf(isLinux)("a process that has ended is gone, although its parent never collects it", async () => {
  const parent = start("sleep 0.1 & echo $!; exec sleep 600");
  const [pid] = await once(parent.stdout, "data");
  expect(await waitForExit(Number(pid), 60_000)).toBe(true);
});
