import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { gate } from "../support/gate.ts";
import { createRepo } from "../support/git.ts";
import { shell, textOf, tool } from "../support/model.ts";
import { startSuite } from "../support/suite.ts";
import { waitFor } from "../support/wait.ts";

const { model, drydock } = await startSuite({ DRYDOCK_CONCURRENCY: "5" });

const files = { ".drydock.yml": "test: |\n  if test -e slow; then echo dozing; sleep 600; fi\n  ! cat broken\n" };
const tested = createRepo(files);
const untested = createRepo({ "README.md": "# Plain\n" });

const requestsOf = (marker: string) => model.requests.filter((request) => request.marker === marker);
const saidIn = (marker: string) =>
  requestsOf(marker)
    .at(-1)
    .messages.filter(({ role }) => role === "user")
    .map(textOf);
// `expect.poll` loses track of its test when tests run side by side.
const logged = (id: string, line: string) =>
  waitFor(
    async () =>
      (await drydock.events(id)).some((event) => event.type === "log" && event.text.split("\n").includes(line)),
    () => `task ${id} to log ${line}`,
    120_000,
  );
const cancelled = (id: string) => drydock.cancel(id).then(() => drydock.until(id, "cancelled"));

describe.concurrent("repair", () => {
  test("a failure goes back to the agent, and the mended result is one commit", async () => {
    model.script("mendable", [
      shell("echo $((6 * 7))-is-wrong > broken"),
      "Tried.",
      shell("mv broken fixed"),
      "Fixed.",
    ]);
    const { result } = await drydock.run(tested, "mendable");
    expect(saidIn("mendable").at(-1)).toContain("42-is-wrong");
    expect(result).toMatchObject({ summary: "Fixed.", proof: { verdict: "passed", exitCode: 0 } });
    expect(tested.files(result.branch)).toEqual({ ...files, fixed: "42-is-wrong\n" });
    expect(tested.head(`${result.branch}^`)).toBe(tested.head());
  });

  test("stops after two rounds, and publishes the failure whatever the agent claims", async () => {
    model.script(
      "hopeless",
      [1, 2, 3, 4].flatMap((round) => [shell(`echo ${round} > broken`), "All tests pass."]),
    );
    const { status, result } = await drydock.run(tested, "hopeless");
    expect({ status, ...result.proof }).toMatchObject({ status: "completed", verdict: "failed", exitCode: 1 });
    expect(tested.files(result.branch).broken).toBe("3\n");
  });

  test("of several attempts, only the one that passes is published", async () => {
    let turns = 0;
    model.script("rivals", [() => shell(turns++ ? "seq 9 > sound" : "touch broken")]);
    const { id, result } = await drydock.run(tested, "rivals", { attempts: 2 });
    expect(Object.keys(tested.files(result.branch))).toEqual([".drydock.yml", "sound"]);
    expect((await drydock.events(id)).filter(({ type }) => type === "published")).toHaveLength(1);
  });
});

describe.concurrent("cancelling", () => {
  test("during set-up", async () => {
    const { id } = await drydock.submit(createRepo({ ".drydock.yml": "setup: echo dozing; sleep 600\n" }), "set-up");
    await logged(id, "dozing");
    expect(await cancelled(id)).toMatchObject({ result: null, error: null });
  });

  test("during a command keeps the work, and a follow-up goes on from it", async () => {
    model.script("cut short", [shell("echo 1 > first"), [shell("sleep 600"), shell("touch never")]]);
    const { id } = await drydock.submit(untested, "cut short");
    await drydock.until(id, ({ step }) => step === "$ sleep 600");
    expect((await cancelled(id)).result).toMatchObject({ branch: null, diff: { files: 1 } });

    model.script("carry on", [shell("echo 2 > second")]);
    await drydock.say(id, "carry on");
    const { result } = await drydock.until(id, "completed");
    expect(untested.files(result.branch)).toEqual({ ...untested.files(), first: "1\n", second: "2\n" });
    const [{ messages }] = requestsOf("carry on");
    expect(messages.filter((message) => textOf(message).includes("interrupted"))).toHaveLength(2);
  });

  test("during a model call keeps the work, and a retry starts afresh", async () => {
    const held = gate();
    model.script("second thoughts", [shell("echo try >> tries"), held.turn]);
    const { id } = await drydock.submit(untested, "second thoughts");
    await held.reached();
    await expect(drydock.retry(id)).rejects.toMatchObject({ status: 409 });
    await cancelled(id);
    expect(String(await drydock.diff(id))).toContain("+try\n");

    held.open();
    await drydock.retry(id);
    const { result } = await drydock.until(id, "completed");
    expect(untested.files(result.branch).tries).toBe("try\n");
    await expect(drydock.cancel(id)).rejects.toMatchObject({ status: 409 });
  });

  test("during the tests keeps the work, untested", async () => {
    model.script("slow tests", [shell("touch slow")]);
    const { id } = await drydock.submit(tested, "slow tests");
    await logged(id, "dozing");
    const { result } = await cancelled(id);
    expect(result).toMatchObject({ branch: null, diff: { files: 1 }, proof: { verdict: "untested" } });
  });

  test("during the push keeps the work, and a retry only publishes", async () => {
    const repo = createRepo({ "README.md": "" });
    const [hook, pushing] = [join(repo.path, "hooks/pre-receive"), join(repo.path, "pushing")];
    mkdirSync(join(repo.path, "hooks"));
    writeFileSync(hook, "#!/bin/sh\ntouch pushing\nwhile test -e pushing; do sleep 0.1; done\nexit 1\n", {
      mode: 0o755,
    });
    model.script("slow push", [shell("touch new")]);
    const { id } = await drydock.submit(repo, "slow push");
    await waitFor(
      () => existsSync(pushing),
      () => "the push to begin",
      120_000,
    );
    const { commit } = (await cancelled(id)).result;

    for (const path of [hook, pushing]) rmSync(path);
    await drydock.retry(id);
    expect(repo.head((await drydock.until(id, "completed")).result.branch)).toBe(commit);
    expect(requestsOf("slow push")).toHaveLength(2);
  });
});

test.concurrent("a message steers a running agent, even one that was about to finish", async () => {
  const held = gate("Finished.");
  model.script("head north", [held.turn]);
  model.script("turn east", [tool("write", { path: "course", content: "east\n" }), "Turned."]);
  const { id } = await drydock.submit(untested, "head north");
  await held.reached();
  await drydock.say(id, "turn east");
  held.open();
  const { result } = await drydock.until(id, "completed");
  expect(saidIn("turn east")).toEqual(["head north", "turn east"]);
  expect(result.summary).toBe("Turned.");
  expect(untested.files(result.branch).course).toBe("east\n");
});

test("a follow-up needs no container, snapshot, mirror or branch from before", async () => {
  await expect.poll(drydock.containers).toEqual([]);
  const repo = createRepo({ "README.md": "" });
  model.script("lay the keel", [shell("echo keel > ship")]);
  const { id, result: first } = await drydock.run(repo, "lay the keel");

  await drydock.stop();
  for (const { Id } of await drydock.images()) await drydock.docker.getImage(Id).remove({ force: true });
  rmSync(join(drydock.dataDir, "mirrors"), { recursive: true });
  repo.git("branch", "-D", first.branch);
  repo.commit({ later: "" });
  await drydock.restart();

  model.script("raise the mast", [shell("echo mast >> ship")]);
  await drydock.say(id, "raise the mast");
  const { result } = await drydock.until(id, "completed");
  expect(result).toMatchObject({ baseCommit: first.baseCommit, branch: first.branch });
  expect(repo.files(result.branch)).toEqual({ "README.md": "", ship: "keel\nmast\n" });
  expect(repo.head(`${result.branch}^`)).toBe(first.commit);
  expect(saidIn("raise the mast")).toEqual(["lay the keel", "raise the mast"]);
});

test("a message sent on the heels of a cancellation is not cancelled with it", async () => {
  const held = gate();
  model.script("the old way", [shell("touch old"), held.turn]);
  model.script("the new way", ["Went the new way."]);
  const { id } = await drydock.submit(untested, "the old way");
  await held.reached();
  await drydock.cancel(id);
  await drydock.say(id, "the new way");
  expect((await drydock.until(id, "completed")).result.summary).toBe("Went the new way.");
});
