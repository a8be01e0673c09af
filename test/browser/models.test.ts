// The tests follow one install, in order. It starts with no model.
import { afterAll, expect, test } from "vitest";
import { Client } from "../../protocol/client.ts";
import { apiError } from "../support/chat-completions.ts";
import { startDrydock } from "../support/drydock.ts";
import { gate } from "../support/gate.ts";
import { createRepo } from "../support/git.ts";
import { shell, startModel } from "../support/model.ts";
import { execute } from "../support/services.ts";
import { button, field, inspect, see, startBrowser } from "./browser.ts";

const [main, spare, browser] = await Promise.all([startModel(), startModel(), startBrowser()]);
const drydock = await startDrydock();
afterAll(async () => {
  await Promise.all([browser.close(), drydock.close()]);
  await Promise.all([main.close(), spare.close()]);
});

const { client } = drydock;
const repo = createRepo({ "README.md": "" });
const usage = () => client.call("getUsage", { query: { days: 7 } });
const names = async () => (await client.call("listModels", {})).items.map(({ model }) => model);
const callsOf = async (id: string) => (await drydock.events(id)).filter((event) => event.type === "model_call");
/** Output is what costs, and each scripted step has about as much of it. */
const price = { input: 0.01, output: 5000 };

test("an admin sets up a chain in the dashboard", async () => {
  const page = await browser.signIn(drydock, "/settings/models");
  await see(page, "No model yet");
  for (const [name, { url, apiKey }] of Object.entries({ spare, main })) {
    await field(page, "Provider").selectOption("compatible");
    await field(page, "Model name").fill(name);
    await field(page, "Base URL").fill(url);
    await field(page, "API key").fill(apiKey);
    await button(page, "Test and save").click();
    await button(page, `Change compatible/${name}`).waitFor();
  }
  await button(page, "Change compatible/main").click();
  await page.getByRole("menuitem", { name: "Move up" }).click();
  const first = page.getByRole("region", { name: "Models" }).getByRole("listitem").first();
  await see(first, "compatible/main", "Default", "Price unknown");

  await button(page, "Change compatible/main").click();
  await page.getByRole("menuitem", { name: "Edit" }).click();
  const dialog = page.getByRole("dialog");
  await field(dialog, "Input price").fill(String(price.input));
  await field(dialog, "Output price").fill(String(price.output));
  await button(dialog, "Test and save").click();
  await see(first, "$0.01 in, $5,000 out");
  await button(first, "Check").click();
  await see(first, "compatible/main answers.");
  await inspect(page, "models");
  expect(await names()).toEqual(["compatible/main", "compatible/spare"]);

  const preferences = async () => (await client.call("getModelSettings", {})).preferences;
  const budget = page.getByRole("form", { name: "Cost budget" });
  for (const [subagentModel, maxCost] of [
    ["compatible/spare", 2.5],
    [null, null],
  ] as const) {
    await field(page, "Model for subagents").selectOption(subagentModel ?? "");
    await expect.poll(preferences).toMatchObject({ subagentModel });
    await field(budget, "US dollars for each attempt").fill(String(maxCost ?? ""));
    await button(budget, "Save").click();
    await expect.poll(preferences).toEqual({ subagentModel, maxCost });
    if (maxCost) await see(page, "a model is not called until it has a price: compatible/spare");
  }
});

test("keys are never shown, follow no model to another address, and outlive a model that lent them", async () => {
  const connect = (body) => client.call("connectModel", { body });
  const moved = { model: "compatible/main", replaces: "compatible/main", baseUrl: spare.url, keepKeys: [0] };
  await expect(connect(moved)).rejects.toThrow("A saved key goes to no other address");
  await expect(connect({ ...moved, baseUrl: main.url, apiKeys: ["sk-wrong"] })).rejects.toThrow("refused the API key");

  await expect(connect({ model: "compatible/main", baseUrl: main.url })).rejects.toThrow("set up already");

  await connect({ model: "compatible/borrower", baseUrl: spare.url });
  await client.call("removeModel", { query: { model: "compatible/spare" } });
  const settings = await connect({
    model: "compatible/spare",
    replaces: "compatible/borrower",
    baseUrl: spare.url,
    keepKeys: [0],
  });
  expect(settings.models).toMatchObject([
    { price },
    { model: "compatible/spare", keys: [`…${spare.apiKey.slice(-4)}`] },
  ]);
  expect(JSON.stringify(settings)).not.toContain(spare.apiKey.slice(-5));
});

test("a cost budget holds across a worker's death, stops the task and keeps its work", async () => {
  const held = gate(shell("echo two >> work"));
  main.script("thrifty", [shell("echo one >> work"), held.turn, ...Array(9).fill(shell("echo more >> work"))]);
  main.script("sample", [shell("echo one >> work")]);
  const [{ cost: perStep }] = await callsOf((await drydock.run(repo, "sample")).id);

  const { id } = await drydock.submit(repo, "thrifty", { maxCost: perStep * 2.5 });
  await held.reached();
  await drydock.until(id, (task) => task.usage.steps === 1);
  await drydock.kill();
  held.open();
  await drydock.restart();

  const task = await drydock.ended(id);
  const costs = (await callsOf(id)).map(({ cost }) => cost);
  expect(task).toMatchObject({
    errorCode: "cost_budget",
    usage: { steps: 3, cost: expect.closeTo(costs[0] + costs[1] + costs[2]) },
  });
  expect(String(await drydock.diff(id))).toContain("+two");
  expect((await usage()).total).toMatchObject({ tasks: 2, completed: 1, failed: 1, steps: 5, unpricedCalls: 0 });
});

test("a fallback finishes the task, and its unknown price stays unknown", async () => {
  main.script("relay", [shell("echo main >> work"), apiError(402, "Payment required")]);
  spare.script("relay", ["", shell("echo spare >> work")]);
  const task = await drydock.run(repo, "relay");
  expect(task).toMatchObject({ status: "completed", usage: { steps: 3, cost: null } });
  expect(String(await drydock.diff(task.id))).toContain("+main\n+spare");

  const { total, days, models } = await usage();
  expect(models).toMatchObject([
    { name: "compatible/main", steps: 6, unpricedCalls: 0 },
    { name: "compatible/spare", steps: 2, cost: 0, unpricedCalls: 2 },
  ]);
  expect(days.reduce((sum, { steps }) => sum + steps, 0)).toBe(8);
  expect(total.medianStartMs).toBeGreaterThan(0);
  const {
    models: [benched],
  } = await client.call("getModelSettings", {});
  expect(benched.problem).toContain("out of credit");
});

test("the usage page draws a month, and a task shows where the fallback took over", async () => {
  await execute(
    drydock.env.DRYDOCK_DATABASE_URL,
    `INSERT INTO "Task" (id, "userId", "repositoryId", title, attempts, status, "pullState", "startMs", "createdAt")
     SELECT 'old' || n, "userId", "repositoryId", 'Old', 1,
       (CASE WHEN n % 8 = 0 THEN 'failed' WHEN n % 19 = 0 THEN 'cancelled' ELSE 'completed' END)::"Status",
       (CASE WHEN n % 8 = 0 THEN NULL WHEN n % 5 = 0 THEN 'closed' ELSE 'merged' END)::"PullState",
       200 + n * n % 900, now() - (1 + floor(sqrt(n * 37 % 729))) * interval '1 day'
     FROM generate_series(1, 400) n, (SELECT * FROM "Task" LIMIT 1) one;
     INSERT INTO "DailyUsage"
     SELECT current_date - n, "userId", "repositoryId", 'openai/gpt-5', 900, 2e7, 17e6, 1e5, 20 + n * n % 47, 0
     FROM generate_series(1, 27) n, (SELECT * FROM "Task" LIMIT 1) one`,
  );
  const page = await browser.signIn(drydock, "/usage");
  const panel = (name: string) => page.getByRole("region", { name, exact: true });
  await see(panel("Tasks"), "403");
  await see(panel("Merge rate"), "80%", "280 pull requests merged, 70 closed");
  await see(panel("Cost"), /^At least \$/, "2 calls had no known price");
  await see(page.getByRole("row", { name: "compatible/spare" }), "Unknown");
  await panel("Start time").locator(".recharts-line-curve").first().waitFor();
  await inspect(page, "usage");

  const { items } = await client.call("listTasks", { query: { search: "relay" } });
  await page.goto(`${drydock.url}/tasks/${items[0].id}`);
  await see(page, /Switched from compatible\/main to compatible\/spare: .*out of credit/);
});

test("a member sees the usage of their own repositories alone, and no model's settings", async () => {
  const sql = (statement: string) => execute(drydock.env.DRYDOCK_DATABASE_URL, statement);
  await sql(`INSERT INTO "User" (id, login, role) VALUES ('m', 'member', 'member');
    INSERT INTO "ApiToken" (id, hash, "userId", name) VALUES ('t', encode(sha256('drydock_member'), 'hex'), 'm', 'Test')`);
  const member = new Client(drydock.url, "drydock_member");
  const seen = (query = {}) => member.call("getUsage", { query });
  expect(await seen()).toMatchObject({ total: { tasks: 0, cost: 0 }, models: [], repositories: [], users: [] });
  await expect(seen({ repo: repo.path })).rejects.toMatchObject({ status: 404 });
  await expect(member.call("getModelSettings", {})).rejects.toMatchObject({ status: 403 });

  await sql(`UPDATE "Repository" SET shared = true`);
  expect(await seen()).toMatchObject({ total: { tasks: 403 }, repositories: [{ name: repo.path }] });
});
