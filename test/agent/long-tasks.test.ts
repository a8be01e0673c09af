import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { apiError } from "../support/chat-completions.ts";
import { startDrydock } from "../support/drydock.ts";
import { gate } from "../support/gate.ts";
import { createRepo } from "../support/git.ts";
import { type ModelRequest, type Reply, shell, startModel, textOf, tool } from "../support/model.ts";

const WINDOW = 16_000;
const [model, spare] = await Promise.all([startModel(), startModel()]);
const drydock = await startDrydock({
  model,
  env: {
    DRYDOCK_MAX_STEPS: "600",
    DRYDOCK_MODEL_CONTEXT_TOKENS: String(WINDOW),
    DRYDOCK_MODEL_2: "compatible/spare",
    DRYDOCK_MODEL_2_BASE_URL: spare.url,
    DRYDOCK_MODEL_2_API_KEY: spare.apiKey,
    DRYDOCK_MODEL_2_CONTEXT_TOKENS: String(WINDOW),
  },
});
afterAll(() => Promise.all([drydock.close(), model.close(), spare.close()]));
const repo = createRepo({ "README.md": "", "package.json": "{}" });

const eventsOf = async (id: string, type: string) => (await drydock.events(id)).filter((event) => event.type === type);
const requestsFor = (marker: string) => model.requests.filter((request) => request.marker === marker);
const bodyOf = ({ marker: _, sinceMarker: __, ...body }: ModelRequest) => body;
const TOO_LONG = apiError(400, "The request is too long.", "context_length_exceeded");

/** One token for each Chinese character, and for four of any other. */
function tokensOf({ messages, tools }: ModelRequest): number {
  const text = JSON.stringify([messages, tools]);
  const chinese = text.match(/\p{Script=Han}/gu)?.length ?? 0;
  return chinese + (text.length - chinese) / 4;
}

/** The step that the latest tool output tells of. */
function stepOf({ messages }: ModelRequest): number {
  return Number(/step (\d+)/.exec(textOf(messages.findLast(({ role }) => role === "tool") ?? messages[1]))?.[1] ?? 0);
}

const counting = (step: number, padding: string) =>
  shell(`echo ${step} >> count; echo step ${step}; printf '${padding}%.0s' {1..40}`);

test("the system prompt and the tools stay under 8 KB, and the same from step to step", async () => {
  model.script("steady", [shell("true"), shell("echo 1")]);
  await drydock.run(repo, "steady");
  const [first, ...later] = requestsFor("steady");
  expect(Buffer.byteLength(JSON.stringify([first.messages[0], first.tools]))).toBeLessThan(8000);
  for (const [index, { messages, tools }] of later.entries()) {
    const before = [first, ...later][index];
    expect([messages.slice(0, before.messages.length), tools]).toEqual([before.messages, before.tools]);
  }
});

test("a subagent has its own context and model, and shares the files", async () => {
  model.script("chief", [
    shell("echo secret-of-the-chief > shared"),
    tool("delegate", { prompt: "scout", model: "compatible/spare" }),
    tool("delegate", { prompt: "scout", model: "openai/not-configured" }),
  ]);
  spare.script("scout", [shell("wc -l < shared; echo seen >> shared"), "One line."]);
  const { id, result } = await drydock.run(repo, "chief");

  expect(repo.files(result.branch).shared).toBe("secret-of-the-chief\nseen\n");
  expect(model.toolOutputs("chief").slice(1)).toEqual(["One line.", expect.stringContaining("compatible/spare")]);
  expect(JSON.stringify(spare.requests)).not.toMatch(/chief|"delegate"|ask_user/);
  const [delegation] = (await eventsOf(id, "tool_call")).filter(({ name }) => name === "delegate");
  const threads = (await eventsOf(id, "model_call")).map(({ thread }) => thread === delegation.callId);
  expect(threads).toEqual([false, false, true, true, false, false]);
});

test("where the window is smaller than was said and no summary can be had, old steps are dropped, and recall still finds them", async () => {
  const turn = (request: ModelRequest): Reply => {
    if (tokensOf(request) > 6000) return TOO_LONG;
    if (!request.tools) return apiError(400, "No summaries.");
    const last = textOf(request.messages.at(-1));
    if (last.includes("\n---\n") && last.includes("needle-7431")) return "Found.";
    if (request.messages.length === 2) return shell("echo needle-$((7430 + 1))");
    return stepOf(request) < 25
      ? counting(stepOf(request) + 1, "some more padding words here ")
      : tool("recall", { query: "NEEDLE" });
  };
  model.answerAll("cramped", turn);
  const { id, status, result } = await drydock.run(repo, "cramped");
  expect([status, result.summary]).toEqual(["completed", "Found."]);
  expect((await eventsOf(id, "compaction")).length).toBeGreaterThan(1);
  expect(repo.files(result.branch).count.trim().split("\n")).toHaveLength(25);
});

test("a prompt that cannot fit is refused by name, before any call", async () => {
  const before = model.requests.length;
  expect(await drydock.run(repo, "很长".repeat(10_000))).toMatchObject({
    errorCode: "context_overflow",
    error: expect.stringContaining("leave no room"),
  });
  expect(model.requests).toHaveLength(before);
});

test("a task is exported and replayed to the same files, subagent, steering and follow-up included", async () => {
  const held = gate("First.");
  model.script("original", [shell("echo a > log"), tool("delegate", { prompt: "stand-in" }), held.turn]);
  model.script("one more line", [shell("echo s >> log"), "Steered."]);
  model.script("stand-in", [shell("echo b >> log"), "Reported."]);
  model.script("encore", [shell("echo c >> log"), "Second."]);
  const { id } = await drydock.submit(repo, "original");
  await held.reached();
  await drydock.say(id, "one more line");
  held.open();
  await drydock.until(id, "completed");
  await drydock.say(id, "encore");
  await drydock.until(id, "completed");

  const recording = await drydock.client.call("getRecording", { params: { id } });
  const path = join(drydock.dataDir, "recording.json");
  writeFileSync(path, JSON.stringify(recording));
  const { repo: name, base, messages } = recording.task;
  const asked = model.requests.length;
  const replay = await drydock.run(name, messages[0], { base, models: [`replay/${path}`] });
  for (const message of messages.slice(1)) {
    await drydock.say(replay.id, message);
    await drydock.until(replay.id, "completed");
  }
  const { result } = await drydock.task(replay.id);
  const said = (await eventsOf(replay.id, "message")).map(({ text }) => text);
  expect(said).toEqual(["original", "one more line", "encore"]);
  expect([repo.files(result.branch).log, result.summary, model.requests.length]).toEqual([
    "a\nb\ns\nc\n",
    "Second.",
    asked,
  ]);
});

test("a retry after the credit ran out goes on from the last step", async () => {
  const work = [shell("echo a >> log"), shell("echo b >> log")];
  model.script("penniless", [work[0], apiError(402, "Payment required")]);
  // A model that is not in the list has no fallback.
  const { id, errorCode } = await drydock.run(repo, "penniless", { models: ["compatible/alone"] });
  expect(errorCode).toBe("model_out_of_credit");

  model.script("penniless", work);
  await drydock.retry(id);
  const { result, usage } = await drydock.until(id, "completed");
  expect([repo.files(result.branch).log, usage.steps]).toEqual(["a\nb\n", 3]);
});

// Last, since it leaves the first model benched.
test("500 steps on a small window end well, through compactions, a 429 storm and an outage", async () => {
  const prompt = "marathon: 请一步一步数到五百，\n  不要跳过任何数字。";
  const plan = { steps: [{ step: "Count to 500", status: "in_progress" }] };
  let [storm, largest] = [0, 0];
  const turn = (request: ModelRequest): Reply => {
    largest = Math.max(largest, tokensOf(request));
    if (!request.tools) return "Done: 数了很多。";
    expect(request.messages[1].content).toBe(prompt);
    const step = stepOf(request) + 1;
    if (step === 1) return [tool("update_plan", plan), counting(1, "x")];
    return step > 500 ? "Counted." : counting(step, "这是很长的输出");
  };
  spare.answerAll("marathon", turn);
  model.answerAll("marathon", (request) => {
    const step = stepOf(request);
    if (step >= 100 && step < 110 && ++storm % 3) return { status: 429, headers: { "retry-after-ms": "5" } };
    return step >= 300 ? { status: 503, headers: { "retry-after-ms": "5" } } : turn(request);
  });

  const { id, status, result, usage } = await drydock.run(repo, prompt);
  expect([status, result.summary]).toEqual(["completed", "Counted."]);
  expect(repo.files(result.branch).count).toBe(Array.from({ length: 500 }, (_, n) => `${n + 1}\n`).join(""));
  expect(largest).toBeLessThan(WINDOW);

  const events = await drydock.events(id);
  const compactions = events.filter(({ type }) => type === "compaction");
  expect(compactions.length).toBeGreaterThan(5);
  expect(compactions.at(-1).summary).toMatch(/数了很多[\s\S]*Count to 500/);
  expect(events.filter(({ type }) => type === "model_retry").length).toBeGreaterThanOrEqual(20);
  expect(events.find(({ type }) => type === "model_switch")).toMatchObject({ to: "compatible/spare" });
  const calls = events.filter(({ type }) => type === "model_call");
  expect([calls.length, usage.steps]).toEqual(Array(2).fill(501 + compactions.length));

  // The last step, and the last summary before it.
  const sent = [spare.requests.at(-1), spare.requests.findLast(({ tools }) => !tools)];
  const shown = [calls.at(-1), calls.findLast(({ seq }) => seq < compactions.at(-1).seq)];
  for (const [index, { seq }] of shown.entries()) {
    const { body } = await drydock.client.call("getRequest", { params: { id, seq } });
    expect(body).toEqual(bodyOf(sent[index]));
  }
});
