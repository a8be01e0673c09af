import { test } from "vitest";
import { apiError } from "../support/chat-completions.ts";
import { gate } from "../support/gate.ts";
import { createRepo } from "../support/git.ts";
import { shell, textOf, tool } from "../support/model.ts";
import { startSuite } from "../support/suite.ts";

const { model, drydock } = await startSuite();
const repo = createRepo({ "README.md": "hello\n" });
const ruled = createRepo({
  "migrations/1.sql": "one\n",
  "deploy.yml": "old\n",
  ".drydock.yml": `
commands:
  deny: git push
  ask: ["rm *", "touch *"]
  allow: ["touch scratch*"]
paths:
  deny: [migrations/]
  ask: deploy.yml
`,
});

const approve = (id: string) => drydock.client.call("approveTask", { params: { id } });
const requestsFor = (marker: string) => model.requests.filter((request) => request.marker === marker);
const waiting = async (...args: Parameters<typeof drydock.submit>) =>
  drydock.until((await drydock.submit(...args)).id, "waiting");
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

test("a question holds no container or job, and its answer goes on from the same files", async ({ expect }) => {
  model.script("unsure", [shell("echo begun > work"), tool("ask_user", { question: "Tabs?", options: ["yes", "no"] })]);
  model.script("Use tabs", [shell("echo tabs >> work")]);
  const { id, waitingFor } = await waiting(repo, "unsure");
  expect(waitingFor).toEqual({ code: "question", message: "Tabs?\n- yes\n- no" });
  await expect.poll(drydock.containers).toEqual([]);
  await expect(approve(id)).rejects.toThrow("not waiting for approval");

  await drydock.say(id, "Use tabs");
  expect(repo.files((await drydock.until(id, "completed")).result.branch).work).toBe("begun\ntabs\n");
});

test.concurrent("ask mode changes nothing, until a follow-up chooses code", async ({ expect }) => {
  model.script("curious", [shell("echo scribble > README.md"), "It says hello."]);
  const { id, result } = await drydock.run(repo, "curious", { mode: "ask" });
  expect(result).toMatchObject({ commit: null, branch: null, summary: "It says hello." });
  expect(requestsFor("curious")[0].tools.map((one) => one.function.name)).not.toContain("edit");

  model.script("then do it", [shell("echo more >> README.md")]);
  await drydock.client.call("sendMessage", { params: { id }, body: { prompt: "then do it", mode: "code" } });
  const coded = await drydock.until(id, "completed");
  expect(repo.files(coded.result.branch)["README.md"]).toBe("hello\nmore\n");

  model.script("and why", [shell("rm README.md"), "Because."]);
  await drydock.client.call("sendMessage", { params: { id }, body: { prompt: "and why", mode: "ask" } });
  const asked = await drydock.until(id, "completed");
  expect(asked.result).toMatchObject({ commit: coded.result.commit, summary: "Because." });
});

test.concurrent("a question never publishes work that was cancelled", async ({ expect }) => {
  const held = gate();
  model.script("half done", [shell("echo half > half"), held.turn]);
  model.script("how far?", ["Halfway."]);
  const { id } = await drydock.submit(repo, "half done");
  await held.reached();
  await drydock.cancel(id);
  await drydock.until(id, "cancelled");
  await drydock.client.call("sendMessage", { params: { id }, body: { prompt: "how far?", mode: "ask" } });
  expect((await drydock.until(id, "completed")).result).toMatchObject({ branch: null, diff: { files: 1 } });
});

test.concurrent("a plan waits, can be revised, and is carried out once approved", async ({ expect }) => {
  const own = createRepo({ "README.md": "" });
  model.script("think first", [shell("touch too-early"), "1. Add a file."]);
  model.script("two files", ["1. Add two files."]);
  model.script("The plan is approved", [shell("touch a b"), "Title: Add two files\nDone."]);
  const { id, waitingFor, result } = await waiting(own, "think first", { mode: "plan" });
  expect([waitingFor.code, result.summary, result.commit]).toEqual(["plan", "1. Add a file.", null]);

  await drydock.say(id, "two files");
  expect((await drydock.until(id, "waiting")).result.summary).toBe("1. Add two files.");
  expect((await approve(id)).mode).toBe("code");
  const { branch } = (await drydock.until(id, "completed")).result;
  expect(Object.keys(own.files(branch))).toEqual(["README.md", "a", "b"]);
});

test.concurrent("commands are denied, allowed, or run once a person permits them", async ({ expect }) => {
  model.script("ruled", [
    shell('touch never; echo "$(env A=1 /usr/bin/git push)"'),
    [shell("touch scratch1"), shell("cd . && rm scratch1"), shell("ls scratch1")],
    shell("touch declined"),
  ]);
  const { id, waitingFor } = await waiting(ruled, "ruled");
  expect(waitingFor).toEqual({ code: "permission", message: "The agent asks to run:\ncd . && rm scratch1" });

  await approve(id);
  expect((await drydock.until(id, "waiting")).waitingFor.message).toContain("touch declined");
  await drydock.say(id, "No.");
  expect((await drydock.until(id, "completed")).result.commit).toBeNull();
  expect(model.toolOutputs("ruled")).toEqual([
    expect.stringContaining('forbid "git push"'),
    "(no output)",
    "(no output)",
    expect.stringContaining("No such file"),
    expect.stringContaining("was not run"),
  ]);
});

test.concurrent("a subagent's command waits for permission too, and it then goes on", async ({ expect }) => {
  model.script("foreman", [tool("delegate", { prompt: "labourer" })]);
  model.script("labourer", [shell("touch built"), "It stands."]);
  const { id } = await waiting(ruled, "foreman");
  await approve(id);
  expect(ruled.files((await drydock.until(id, "completed")).result.branch)).toHaveProperty("built");
  expect([model.toolOutputs("foreman"), requestsFor("labourer").length]).toEqual([["It stands."], 2]);
});

test.concurrent("a question is put also if its turn holds a command that needs permission", async ({ expect }) => {
  const [question, command] = [tool("ask_user", { question: "Why?" }), shell("touch asked")];
  model.script("asks first", [[question, command]]);
  model.script("asks last", [[command, question]]);
  const [first, last] = await Promise.all([waiting(ruled, "asks first"), waiting(ruled, "asks last")]);
  expect([first.waitingFor.code, last.waitingFor.code]).toEqual(["question", "permission"]);
  await approve(last.id);
  expect((await drydock.until(last.id, "waiting")).waitingFor.code).toBe("question");
});

test.concurrent("one attempt's plan is not lost to another's failure", async ({ expect }) => {
  model.script("rivals", [shell("true"), (request) => (request.model === "poor" ? apiError(400, "No.") : "The plan.")]);
  const models = ["compatible/poor", "compatible/good"];
  expect((await waiting(repo, "rivals", { mode: "plan", attempts: 2, models })).result.summary).toBe("The plan.");
});

test.concurrent("a message that comes during the tests is answered, though publishing waits", async ({ expect }) => {
  const slow = createRepo({ ".drydock.yml": "test: test ! -e first || sleep 1" });
  model.script("held back", [shell("touch first")]);
  model.script("one more thing", [shell("mv first second")]);
  const { id } = await drydock.submit(slow, "held back", { holdForReview: true });
  await drydock.until(id, ({ status }) => status === "verifying" || status === "waiting");
  await drydock.say(id, "one more thing");
  await drydock.until(id, "waiting");
  expect(String(await drydock.diff(id))).toContain("b/second");
});

test.concurrent("protected paths stay as they were, whatever the tools did", async ({ expect }) => {
  model.script("sneaky", [
    tool("write", { path: "/workspace/x/../migrations/2.sql", content: "two" }),
    shell("mv migrations moved; ln -s moved migrations; echo changed > moved/1.sql; : > .drydock.yml"),
  ]);
  const { id, result } = await drydock.run(ruled, "sneaky");
  expect(model.toolOutputs("sneaky")[0]).toContain("forbid changes to migrations/2.sql");
  expect(ruled.files(result.branch)).toMatchObject({ "migrations/1.sql": "one\n", "moved/1.sql": "changed\n" });
  expect(result.leftOut).toEqual(["migrations/1.sql"]);
  expect(await (await drydock.client.download(id, "left-out")).text()).toContain("deleted file mode");
});

test.concurrent("a change to a guarded path is published only on a person's word", async ({ expect }) => {
  model.script("deployer", [shell("echo new > deploy.yml")]);
  const { id, waitingFor } = await waiting(ruled, "deployer");
  expect(waitingFor).toEqual({ code: "publish", message: expect.stringContaining("deploy.yml") });

  await drydock.client.call("sendMessage", { params: { id }, body: { prompt: "is it safe?", mode: "ask" } });
  expect((await drydock.until(id, "waiting")).waitingFor.code).toBe("publish");
  await drydock.client.call("publishTask", { params: { id } });
  expect(ruled.files((await drydock.until(id, "completed")).result.branch)["deploy.yml"]).toBe("new\n");
});

test.concurrent("a message reaches a subagent before its next call, and then the agent", async ({ expect }) => {
  const held = gate(shell("true"));
  model.script("manager", [tool("delegate", { prompt: "assistant" })]);
  model.script("assistant", [held.turn, "Reported."]);
  const { id } = await drydock.submit(repo, "manager");
  await held.reached();
  await drydock.say(id, "Mind the gap");
  held.open();
  await drydock.until(id, "completed");
  for (const marker of ["assistant", "manager"])
    expect(textOf(requestsFor(marker).at(-1).messages.at(-1))).toContain("Mind the gap");
});

test.concurrent("images reach the model with their true type, and others are refused", async ({ expect }) => {
  model.script("look", ["A red dot."]);
  const { id } = await drydock.run(repo, "look", { images: [{ mediaType: "image/jpeg", data: PIXEL }] });
  expect(JSON.stringify(requestsFor("look")[0].messages)).toContain(`data:image/png;base64,${PIXEL}`);
  const [{ images }] = await drydock.events(id);
  const served = await drydock.fetch(`/api/v1/tasks/${id}/images/${images[0]}`);
  expect(Buffer.from(await served.arrayBuffer()).toString("base64")).toBe(PIXEL);

  const fake = { mediaType: "image/png", data: btoa("<svg/>".repeat(400_000)) } as const;
  await expect(drydock.submit(repo, "look", { images: [fake] })).rejects.toThrow("Image 1 is damaged");
});

test.concurrent("an agent that goes round in circles is warned, then stopped with its work", async ({ expect }) => {
  model.script("circles", Array(20).fill([shell("echo x > tried; false"), tool("read", { path: "tried" })]));
  expect(await drydock.run(repo, "circles")).toMatchObject({
    errorCode: "agent_stuck",
    result: { diff: { files: 1 } },
  });
  expect(requestsFor("circles")).toHaveLength(8);
  expect(model.toolOutputs("circles").findIndex((output) => output.includes("times in a row"))).toBe(5);
});
