import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { apiError } from "../../support/chat-completions.ts";
import { temporaryFolder } from "../../support/folders.ts";
import { gate } from "../../support/gate.ts";
import { createRepo } from "../../support/git.ts";
import { CLI } from "../../support/launch.ts";
import { shell } from "../../support/model.ts";
import { cloneOf } from "../command.ts";
import { cli, drydock, model } from "./stage.ts";

const repo = createRepo({ ".drydock.yml": "test: test ! -e broken\n", "a.txt": "a\n" });
const runOnRepo = (...args: string[]) => cli(["run", "--repo", repo.path, ...args]);
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

function fileWith(name: string, content: string | Buffer): string {
  const path = join(temporaryFolder("input"), name);
  writeFileSync(path, content);
  return path;
}

describe.concurrent("the command line", () => {
  test("in a clone, run takes its repository and branch, names what is left out, and waits", async () => {
    const start = repo.commit({ "b.txt": "b\n" }, { branch: "feature" });
    const clone = cloneOf(repo);
    clone.git("switch", "feature");
    clone.git("commit", "--allow-empty", "-m", "Not pushed");
    writeFileSync(join(clone.path, "a.txt"), "mine\n");
    model.script("Add a greeting", [shell("seq 30; echo hello > greeting"), "Added it."]);

    const run = await cli(["run", "Add", "a", "greeting", "--wait"], { cwd: clone.path });
    expect(run.stderr).toContain(`On ${repo.path}, from feature.`);
    expect(run.stderr).toContain("uncommitted changes to 1 file (a.txt)");
    expect(run.stderr).toContain("1 commit not pushed to origin/feature");
    expect(run.stdout).toMatch(/^Status +completed\nChanges +1 file, \+1 -0\nTests +passed/m);
    expect(run.exitCode).toBe(0);

    const id = run.stdout.slice(0, 6);
    const [json, shown, listed, logs, events, recording] = await Promise.all(
      [
        ["show", id, "--json"],
        ["show", id],
        ["ls", "greeting"],
        ["logs", id],
        ["logs", id, "--json"],
        ["export", id],
      ].map(async (args) => (await cli(args)).stdout),
    );
    const task = JSON.parse(json);
    expect(task).toMatchObject({ base: "feature", prompt: "Add a greeting", result: { baseCommit: start } });
    expect(shown).toMatch(/^Files +greeting \(added, \+1 -0\)$/m);
    expect(listed.split("\n")[1]).toMatch(new RegExp(`^${id}\\w\\w +completed +passed +\\+1 -0 .*Add a greeting$`));
    expect(logs).toContain("$ seq 30; echo hello > greeting\n  │ … 22 lines before these\n  │ 23\n");
    expect(events.split("\n").map((line) => JSON.parse(line))).toEqual(await drydock.events(task.id));

    const replayed = JSON.parse((await cli(["replay", fileWith("recording.json", recording), "-w", "--json"])).stdout);
    expect(repo.files(replayed.result.branch)).toEqual(repo.files(task.result.branch));
  });

  test("the exit code follows the verdict, through a follow-up and a retry", async () => {
    model.script("Break it", [shell("touch broken")]);
    const broken = await runOnRepo("Break it", "--wait", "--json");
    const { id, result } = JSON.parse(broken.stdout);
    expect([broken.exitCode, result.proof.verdict]).toEqual([3, "failed"]);

    let refusals = 1;
    model.script("Mend it", [() => (refusals-- > 0 ? apiError(400, "Not today.") : shell("mv broken mended"))]);
    const failed = await cli(["say", id, "--wait"], { input: "Mend it\n" });
    expect([failed.exitCode, failed.stdout]).toEqual([5, expect.stringContaining("Not today.")]);
    expect((await cli(["retry", id, "--wait"])).exitCode).toBe(0);
  });

  test("Ctrl-C leaves a task running, and logs -f follows it until it is cancelled", async () => {
    const held = gate();
    model.script("Take your time", [held.turn]);
    const { stdout: id } = await runOnRepo("Take your time");
    await held.reached();

    const saying = cli(["say", id, "No hurry", "--wait"]);
    await once(saying.stderr, "data");
    saying.kill("SIGINT");
    expect(await saying).toMatchObject({ exitCode: 130, stderr: expect.stringContaining("The task goes on.") });

    const following = cli(["logs", "-f", id]);
    await once(following.stdout, "data");
    expect((await cli(["cancel", id, "--wait"])).exitCode).toBe(6);
    expect(await following).toMatchObject({ exitCode: 6, stdout: expect.stringMatching(/• cancelled$/) });
  });

  test("run passes its options on, approve starts a plan, and publish releases a held result", async () => {
    model.script("Plan this", ["1. Write c.txt", shell("echo c > c.txt")]);
    const image = fileWith("screenshot", Buffer.from(PIXEL, "base64"));
    const options = "--mode plan --hold --priority high -m compatible/other --key é --json -w".split(" ");
    const planned = await runOnRepo("Plan this", "--image", image, ...options);
    const task = JSON.parse(planned.stdout);
    expect(task).toMatchObject({
      error: null,
      priority: "high",
      model: "compatible/other",
      waitingFor: { code: "plan" },
    });
    expect(planned.exitCode).toBe(7);
    expect(JSON.stringify(model.requests.find(({ marker }) => marker === "Plan this").messages)).toContain(PIXEL);

    const approved = await cli(["approve", task.id, "--wait"]);
    expect([approved.exitCode, approved.stdout]).toEqual([7, expect.stringContaining("drydock publish")]);
    const published = await cli(["publish", task.id, "--wait", "--json"]);
    expect(repo.files(JSON.parse(published.stdout).result.branch)["c.txt"]).toBe("c\n");
  });

  test("with several repositories, run waits for a task in each", async () => {
    const { exitCode, stdout, stderr } = await runOnRepo("--repo", "/nowhere", "In both", "--wait");
    expect([exitCode, stdout], stderr).toEqual([5, expect.stringMatching(/ failed .*nowhere +In both\n.* completed /)]);
  });

  test("--max-cost reaches the task", async () => {
    expect((await runOnRepo("Unpriced", "--max-cost", "$2.50", "-w")).stdout).toContain("There is a budget in dollars");
  });

  test.for([
    ["UTF-8 with a byte-order mark and CRLF", Buffer.from("\uFEFFWhy é?\r\n\r\nSay.\r\n")],
    ["UTF-16", Buffer.from("\uFEFFWhy é?\r\n\r\nSay.\r\n", "utf16le")],
  ])("a prompt's file can be %s", async ([, bytes]) => {
    const run = await cli(["run", "--repo", "/nowhere", "--file", fileWith("task.md", bytes), "--json"]);
    expect(JSON.parse(run.stdout).prompt).toBe("Why é?\n\nSay.");
  });

  test.for([
    [["run", "Do it"], 1, "not in a git clone. Name a repository with --repo."],
    [["run", "-R", "/r"], 2, "The prompt is empty."],
    [["run", "-R", "/r", "-f", "absent.md"], 1, "Cannot read absent.md"],
    [["run", "-R", "/r", "-f", "/dev/zero"], 1, "too large for a prompt"],
    [["run", "-R", "/r", "-f", fileWith("latin.md", Buffer.from([0xe9]))], 1, "latin.md is not UTF-8 text"],
    [["run", "-R", "/r", "-i", fileWith("a.png", "text"), "See"], 1, "a.png: An image must be PNG"],
    [["run", "-R", "/r", "--mode", "fast", "Go"], 1, "mode"],
    [["run", "--attempts", "two"], 2, "Expected a whole number"],
    [["show", "../me"], 1, "is not a task's id"],
    [["show", "000000000000"], 1, "no task"],
  ])("%s is refused, with the cause", async ([args, exitCode, cause]) => {
    expect(await cli(args)).toMatchObject({ exitCode, stdout: "", stderr: expect.stringContaining(cause) });
  });

  test("with --json, an error is JSON too", async () => {
    expect(JSON.parse((await cli(["show", "000000000000", "--json"])).stdout)).toMatchObject({ code: "not_found" });
  });

  test("a command starts without loading any package", () => {
    const imports = (file: string): string[] =>
      Array.from(readFileSync(file, "utf8").matchAll(/^import (?:.* from )?"(.+)";$/gm), ([, name]) => name).flatMap(
        (name) => (name.startsWith(".") ? imports(join(CLI, "..", name)) : name),
      );
    const commands = readFileSync(CLI, "utf8").matchAll(/import\("(\.\/(?:ls|show|run|logs|act)-.+?)"\)/g);
    const files = [CLI, ...new Set(Array.from(commands, ([, name]) => join(CLI, "..", name)))];
    expect(files).toHaveLength(6);
    expect(files.flatMap(imports).filter((name) => !name.startsWith("node:"))).toEqual([]);
  });
});
