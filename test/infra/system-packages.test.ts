import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { isLinux, isRoot } from "../../infra/processes.ts";
import { ensureProgram, install } from "../../infra/system-packages.ts";
import { privateFolder } from "./folder.ts";

const SOFTWARE = { name: "Widget", apt: ["widget", "widget-data"] };

/** Puts a script in the place of apt-get, and returns the file where it lists its calls. */
function fakeApt(script: string): string {
  const folder = privateFolder();
  writeFileSync(join(folder, "apt-get"), `#!/bin/sh\necho "$*" >> "$0.calls"\n${script}`, { mode: 0o755 });
  vi.stubEnv("PATH", `${folder}:${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  return join(folder, "apt-get.calls");
}

// sudo would reset PATH, and so find the real apt-get.
describe.runIf(isLinux && isRoot)("with apt", () => {
  test("installs nothing that is there", async () => {
    const calls = fakeApt("");
    await ensureProgram("sh", SOFTWARE);
    expect(existsSync(calls)).toBe(false);
  });

  test("installs, even when one source cannot be refreshed", async () => {
    const calls = fakeApt('case "$*" in *update) exit 100;; esac');
    await ensureProgram("no-such-widget", SOFTWARE);
    expect(readFileSync(calls, "utf8")).toMatch(/update\n.*install .*widget widget-data\n$/);
  });

  test("passes on apt's words, with the command to run", async () => {
    fakeApt("echo 'E: Unable to locate package' >&2; exit 100");
    await expect(install(SOFTWARE)).rejects.toThrow(/Unable to locate.*`apt-get install widget widget-data`/s);
  });
});
