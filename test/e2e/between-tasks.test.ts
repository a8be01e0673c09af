import { test } from "vitest";
import { apiError } from "../support/chat-completions.ts";
import { createRepo } from "../support/git.ts";
import { shell } from "../support/model.ts";
import { startSuite } from "../support/suite.ts";

const { model, drydock } = await startSuite({ DRYDOCK_CONCURRENCY: "6" });
const call = (name, id: string, body?) => drydock.client.call(name, { params: { id }, body });

const LIST = "a\nb\nc\nd\ne\nf\ng\n";

test.concurrent("attempts on different models are ranked with reasons, and another can be chosen", async ({
  expect,
}) => {
  const repo = createRepo({ ".drydock.yml": "test: test ! -f broken" });
  const work = { small: "echo 1 > small", large: "seq 9 > large", wrong: "touch broken" };
  model.script("three ways", [(request) => shell(work[request.model]), (request) => `Done the ${request.model} way.`]);
  const models = ["compatible/wrong", "compatible/large", "compatible/small"];
  const { id, result } = await drydock.run(repo, "three ways", { models });

  expect((await call("listAttempts", id)).items).toMatchObject([
    { number: 3, model: "compatible/small", chosen: true, reason: "It changes 1 line, and attempt 2 changes 9 lines." },
    { number: 2, chosen: false, reason: "It passed the tests, and attempt 1 failed the tests." },
    { number: 1, chosen: false, reason: null },
  ]);
  expect([...repo.branches().keys()]).toEqual([result.branch, "main"]);
  expect(await (await drydock.client.download(id, "diff", { attempt: 2 })).text()).toContain("+++ b/large");

  for (const [attempt, file] of [
    [2, "large"],
    [3, "small"],
  ]) {
    const before = repo.head(result.branch);
    await call("chooseAttempt", id, { attempt });
    const chosen = (await drydock.until(id, "completed")).result;
    expect(chosen).toMatchObject({
      commit: repo.head(result.branch),
      summary: `Done the ${file} way.`,
      proof: { verdict: "passed" },
    });
    expect(repo.head(`${result.branch}^`)).toBe(before);
    expect(Object.keys(repo.files(result.branch))).toEqual([".drydock.yml", file]);
    expect((await call("listAttempts", id)).items.find((one) => one.chosen).number).toBe(attempt);
  }
  await expect(drydock.submit(repo, "x", { models: ["openai/gpt-5"] })).rejects.toThrow(
    "openai/gpt-5 needs an API key",
  );
});

test.concurrent("results conflict only where a real merge does, and Combine resolves and proves them", async ({
  expect,
}) => {
  const repo = createRepo({ list: LIST, ".drydock.yml": "test: test $(wc -l < list) = 7" });
  model.script("first to X", [shell("sed -i s/a/X/ list"), "X."]);
  model.script("first to Y", [shell("sed -i s/a/Y/ list"), "Y."]);
  model.script("last to Z", [shell("sed -i s/g/Z/ list"), "Z."]);
  const [x, y, z] = await Promise.all(
    ["first to X", "first to Y", "last to Z"].map((prompt) => drydock.run(repo, prompt)),
  );

  const conflictsOf = async ({ id }) => (await drydock.task(id)).conflicts;
  await expect.poll(() => conflictsOf(x)).toEqual([{ taskId: y.id, title: "first to Y", files: ["list"] }]);
  await expect.poll(() => conflictsOf(y)).toEqual([{ taskId: x.id, title: "first to X", files: ["list"] }]);
  expect(await conflictsOf(z)).toEqual([]);

  model.script("Combine these changes into one", [apiError(400, "Not now.")]);
  model.script("Now combine", [shell("grep -c '^<<<<<<<' list; sed -i '1,5c XY' list"), "Both."]);
  const combined = await drydock.client.call("combineTasks", { body: { tasks: [x.id, y.id, z.id] } });
  // A run that fails before it has a result leaves its merges to the next.
  expect(await drydock.ended(combined.id)).toMatchObject({ status: "failed", result: null });
  await drydock.say(combined.id, "Now combine");
  const { result } = await drydock.until(combined.id, "completed");
  expect(model.toolOutputs("Now combine")).toEqual(["1\n"]);
  expect(result.proof.verdict).toBe("passed");
  expect(repo.files(result.branch).list).toBe("XY\nb\nc\nd\ne\nf\nZ\n");

  // Once the whole is merged, its parts are in the base too and conflict with nothing.
  repo.git("update-ref", "refs/heads/main", result.commit);
  await drydock.run(repo, "Only look");
  await expect.poll(() => conflictsOf(x)).toEqual([]);
});

test.concurrent("conflicts that the agent leaves are never published", async ({ expect }) => {
  const repo = createRepo({ list: LIST });
  model.script("second to X", [shell("sed -i s/b/X/ list"), "X."]);
  model.script("Merge the base branch in", ["I will not."]);
  const { id, result } = await drydock.run(repo, "second to X");
  repo.commit({ list: LIST.replace("b", "Y") });
  await call("updateBranch", id);
  expect(await drydock.ended(id)).toMatchObject({ status: "failed", errorCode: "unresolved_conflicts" });
  await expect(call("publishTask", id)).rejects.toThrow("no result that is waiting");

  model.script("something else", [shell("touch else"), "Else."]);
  await drydock.say(id, "something else");
  expect(await drydock.ended(id)).toMatchObject({ errorCode: "unresolved_conflicts" });
  expect(repo.head(result.branch)).toBe(result.commit);
});

test.concurrent("an environment check runs the tests with no agent, and a failed one leads to proposed settings", async ({
  expect,
}) => {
  const check = async (repo) =>
    drydock.ended((await drydock.client.call("checkEnvironment", { body: { repo: repo.path } })).id);
  const good = createRepo({ ".drydock.yml": "setup: touch ~/ready\ntest: ls ~/ready" });
  const checked = await check(good);
  expect(checked).toMatchObject({
    status: "completed",
    result: { commit: null, proof: { verdict: "passed", exitCode: 0 } },
  });
  expect(await drydock.events(checked.id)).toContainEqual(
    expect.objectContaining({ source: "test", text: expect.stringContaining("/home/agent/ready") }),
  );

  const bad = createRepo({ ".drydock.yml": "setup: no-such-installer" });
  const failed = await check(bad);
  expect(failed.errorCode).toBe("setup_failed");
  model.script("no-such-installer: command not found", [shell("echo 'setup: none' > .drydock.yml"), "Proposed."]);
  const { result } = await drydock.until((await call("proposeSettings", failed.id)).id, "completed");
  expect(bad.files(result.branch)).toEqual({ ".drydock.yml": "setup: none\n" });
});

test.concurrent("in a follow-up, an attempt that does nothing loses to one that does the work", async ({ expect }) => {
  const repo = createRepo({ list: LIST });
  model.script("both begin", [shell("touch begun"), "Begun."]);
  model.script("one goes on", [({ model: name }) => shell(name === "busy" ? "seq 5 > more" : "true")]);
  const { id } = await drydock.run(repo, "both begin", { models: ["compatible/idle", "compatible/busy"] });
  await drydock.say(id, "one goes on");
  expect(repo.files((await drydock.until(id, "completed")).result.branch)).toHaveProperty("more");
});
