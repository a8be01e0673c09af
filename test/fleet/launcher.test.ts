import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { GitError, git, gitBytes, OutputTooLarge } from "../../worker/git/git.ts";
import { createRepo } from "../support/git.ts";

const bytes = Buffer.from(Array.from({ length: 3 << 20 }, (_, index) => index % 251));
const { path } = createRepo({ bytes });
const run = (script: string, signal?: AbortSignal) => git(path, ["-c", `alias.run=!${script}`, "run"], { signal });

test("git's output arrives byte for byte, up to its limit", async () => {
  const read = (maxBytes: number) => gitBytes(path, ["cat-file", "blob", "HEAD:bytes"], { maxBytes });
  expect((await read(bytes.length)).equals(bytes)).toBe(true);
  for (const limit of [bytes.length - 1, 10]) await expect(read(limit)).rejects.toThrow(OutputTooLarge);
});

test("each way to fail has its own error, and the next command runs", async () => {
  await expect(run("echo no >&2; exit 3")).rejects.toEqual(new GitError(3, "no"));
  await expect(git(path, ["log", "\0"])).rejects.toThrow("ERR_INVALID_ARG_VALUE");
  await expect(git(`${path}/none`, ["log"])).rejects.toThrow("ENOENT");

  const calledOff = new AbortController();
  const slow = run("sleep 5", calledOff.signal);
  calledOff.abort(new Error("called off"));
  await expect(slow).rejects.toThrow("called off");

  const cutOff = run("sleep 5");
  process.kill(Number(execFileSync("pgrep", ["-P", String(process.pid), "-f", "function serve"])));
  await expect(cutOff).rejects.toThrow("has died");
  expect(await run("echo yes")).toBe("yes");
});
