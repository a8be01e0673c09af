import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { beforeAll, describe, expect, test } from "vitest";
import type { TaskWithPrompt } from "../../../protocol/task.ts";
import { apiError } from "../../support/chat-completions.ts";
import { createRepo } from "../../support/git.ts";
import { LFS_RULE } from "../../support/lfs.ts";
import { shell } from "../../support/model.ts";
import { cloneOf } from "../command.ts";
import { cli, drydock, model } from "./stage.ts";

const LINES = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";
const repo = createRepo({ ...LFS_RULE, "lines.txt": LINES, "old.md": "moves\n", "other.txt": "other\n" });

function workingCopy() {
  const clone = cloneOf(repo);
  const at = (file: string) => join(clone.path, file);
  return {
    ...clone,
    has: (file: string) => existsSync(at(file)),
    read: (file: string) => readFileSync(at(file), "latin1"),
    write(file: string, text: string) {
      mkdirSync(dirname(at(file)), { recursive: true });
      writeFileSync(at(file), text, { mode: 0o755 });
    },
    cli: (...args: string[]) => cli(args, { cwd: clone.path }),
  };
}

describe.concurrent("a result that was never pushed", () => {
  let task: TaskWithPrompt;
  const early = workingCopy();
  beforeAll(async () => {
    repo.commit({ "later.txt": "later\n" });
    const work = `sed -i s/2/two/ lines.txt; mkdir -p docs hooks; mv old.md docs/new.md; echo large > data.bin
      printf 'caf\\351 \\r\\n' > 'é.txt'; printf '\\0\\377' > raw; printf '#!/bin/sh\\ntouch hooked\\n' > hooks/post-checkout
      chmod +x hooks/*`;
    model.script("Many kinds", [shell(work), apiError(400, "Enough.")]);
    task = await drydock.run(repo, "Many kinds");
    expect(task).toMatchObject({ status: "failed", result: { branch: null, diff: { files: 6 } } });
  });

  test("diff gives a pipe the very bytes, and --json each file's part", async () => {
    const patch = await drydock.diff(task.id);
    expect(await buffer(cli(["diff", task.id]).stdout)).toEqual(patch);
    const files = JSON.parse((await cli(["diff", task.id, "--json"])).stdout);
    expect(files.map((file) => file.patch).join("")).toBe(patch.toString());
    expect(files.find(({ path }) => path === "lines.txt").patch).toMatch(/^diff --git a\/lines.txt.*\+two\n/s);
  });

  test("checkout fetches the base, brings LFS files, runs no hook, and never rewinds a branch", async () => {
    early.git("lfs", "install", "--local");
    early.git("config", "core.hooksPath", "hooks");
    expect((await early.cli("checkout", task.id)).exitCode).toBe(0);
    expect(early.git("rev-parse", "HEAD")).toBe(task.result.commit);
    expect(early.git("branch", "--show-current")).toBe(`drydock/${task.id.slice(0, 8)}`);
    expect([early.read("data.bin"), early.has("hooked")]).toEqual(["large\n", false]);

    early.git("commit", "--allow-empty", "--amend", "-m", "Mine");
    const mine = early.git("rev-parse", "HEAD");
    expect((await early.cli("checkout", task.id)).stderr).toContain("has commits that the result lacks");
    expect(early.git("rev-parse", "HEAD")).toBe(mine);
  });

  test("apply merges with newer commits, and leaves other local changes alone", async () => {
    const clone = workingCopy();
    clone.write("lines.txt", LINES.replace("4", "four"));
    clone.git("commit", "-am", "Mine");
    clone.write("other.txt", "mine\n");
    clone.write("docs/mine.md", "mine\n");
    expect(await cli(["apply", task.id], { cwd: join(clone.path, "docs") })).toMatchObject({ exitCode: 0, stderr: "" });
    expect(["lines.txt", "é.txt", "raw", "docs/new.md", "other.txt", "docs/mine.md"].map(clone.read)).toEqual([
      LINES.replace("2", "two").replace("4", "four"),
      "café \r\n",
      "\0ÿ",
      "moves\n",
      "mine\n",
      "mine\n",
    ]);
    clone.git("commit", "-m", "Applied");
    expect((await clone.cli("apply", task.id)).stdout).toContain("already");
  });

  test.for([
    ["an edit", "lines.txt", ""],
    ["an edit to a file that moves", "old.md", ""],
    ["an untracked file", "é.txt", ""],
    ["an ignored file", "raw", "raw"],
    ["a file in an ignored folder", "docs/new.md", "docs/"],
    ["an ignored file where a folder goes", "docs", "docs"],
    ["an ignored folder where a file goes", "raw/mine", "raw/"],
  ])("apply changes nothing over %s", async ([, file, ignored]) => {
    const clone = workingCopy();
    clone.write(".git/info/exclude", ignored);
    clone.write(file, "mine\n");
    const status = clone.git("status", "--porcelain", "--ignored");
    const { exitCode, stderr } = await clone.cli("apply", task.id);
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining(`of your own in ${file.replace("/mine", "")}.`)]);
    expect([clone.read(file), clone.git("status", "--porcelain", "--ignored")]).toEqual(["mine\n", status]);
  });

  test("apply changes nothing where a commit conflicts, or in a clone of something else", async () => {
    const clone = workingCopy();
    clone.write("lines.txt", LINES.replace("2", "deux"));
    clone.git("commit", "-am", "Mine");
    expect((await clone.cli("apply", task.id)).stderr).toMatch(/Nothing was applied.*lines.txt/s);
    expect(clone.git("status", "--porcelain")).toBe("");

    const stranger = createRepo({ "x.txt": "x" }, { bare: false });
    expect((await cli(["apply", task.id], { cwd: stranger.path })).stderr).toContain(`Is it a clone of ${repo.path}?`);
  });
});

test("after a follow-up, apply brings what is new to a clone that has an earlier result", async () => {
  const [staged, committed, edited, behind] = [workingCopy(), workingCopy(), workingCopy(), workingCopy()];
  const applyIn = (...clones) => Promise.all(clones.map((clone) => clone.cli("apply", id)));
  const followUp = async (prompt: string, command: string) => {
    model.script(prompt, [shell(command)]);
    await drydock.say(id, prompt);
    await drydock.ended(id);
  };
  model.script("First draft", [shell("sed -i s/2/first/ lines.txt; touch scratch")]);
  const { id } = await drydock.run(repo, "First draft");
  await applyIn(staged, committed, edited, behind);
  committed.git("commit", "-m", "Applied");
  edited.write("lines.txt", `${edited.read("lines.txt")}mine\n`);
  edited.git("add", "lines.txt");
  await followUp("Tidy up", "rm scratch");
  await applyIn(staged);
  await followUp("Second draft", "sed -i s/first/second/ lines.txt");

  const [refusal] = await applyIn(edited, staged, committed, behind);
  expect(refusal.stderr).toContain("changes of your own in lines.txt.");
  for (const clone of [staged, committed, behind])
    expect([clone.read("lines.txt"), clone.has("scratch")]).toEqual([LINES.replace("2", "second"), false]);
});

test("nothing from a sandbox drives the terminal", async () => {
  const codes = "\x1B]0;title\x07\x1B[2J\x9B2J\x08\u202E";
  model.script("Shout", [shell(`echo '${codes}seen' | tee 'file${codes}'`), `Said ${codes}\nStatus        forged`]);
  const run = await cli(["run", "-R", repo.path, "-w", `Shout ${codes}`], { terminal: true });
  const [{ id }] = (await drydock.client.call("listTasks", { query: { search: "Shout" } })).items;
  const clone = workingCopy();
  const commands = [["ls"], ["show", id], ["show", id, "--json"], ["logs", id, "--full"], ["diff", id], ["apply", id]];
  const others = await Promise.all(commands.map((args) => cli(args, { terminal: true, cwd: clone.path })));

  // Colours, and the live line's erasing and wrapping, are the command's own.
  const own = new RegExp(`${"\x1B"}\\[(\\d+m|K|\\?7[lh])|\r?\n`, "g");
  for (const { exitCode, stdout } of [run, ...others]) {
    expect(exitCode, stdout).toBe(0);
    expect(stdout.replaceAll("\r\x1B[K", "").replace(own, "")).not.toMatch(/\p{Cc}(?<!\t)|\u202E/u);
    expect(stdout).not.toMatch(/^Status +forged/m);
  }
  expect(others[4].stdout).toContain("+␛]0;title␇␛[2J\\u009b2J␈\\u202eseen");
  expect(JSON.parse(others[2].stdout).result.summary).toContain(codes);
});
