import type { ServerResponse } from "node:http";
import { describe, expect, test } from "vitest";
import { routesTo } from "../../core/models/routes.ts";
import { setBudget } from "../../core/people/budgets.ts";
import { EVERY } from "../../protocol/people.ts";
import { apiError, sendError } from "../support/chat-completions.ts";
import { hello, OPENING, startStage, user } from "./stage.ts";

const { core, server, gatewayTo, openWorker } = await startStage();

const after = (ms: number, error) => ({ ...error, headers: { "retry-after-ms": String(ms) } });
const busy = (ms: number) => after(ms, apiError(429, "Slow down"));
const down = after(0, apiError(503, "Overloaded"));
const unpaid = apiError(429, "You exceeded your current quota", "insufficient_quota");
const keysOf = ({ requests }) => requests.map(({ headers }) => headers.authorization.slice("Bearer ".length));
const routeOf = ({ baseUrl }) =>
  routesTo({ model: "compatible/a", baseUrl, region: "us-east-1", apiKeys: ["sk-test"] })[0].id;
const using = (prompt_tokens: number, completion_tokens: number, reply = hello) => ({
  ...reply,
  usage: { prompt_tokens, completion_tokens },
});

describe.concurrent("the chain", () => {
  test("retries, then the next key, then the next model, and each switch is an event", async () => {
    const chain = [server("compatible/a", [busy(0)], { _API_KEY: "one, two" }), server("compatible/b", [hello])];
    const { ask, events, gateway } = await gatewayTo(chain);
    await ask(OPENING, { thread: "t" });
    await ask();
    expect(keysOf(chain[0])).toEqual(["one", "one", "one", "two", "two", "two"]);
    expect(events("model_switch")).toMatchObject([
      { from: "compatible/a (key 1)", to: "compatible/a (key 2)", reason: expect.stringContaining("Slow down") },
      { from: "compatible/a (key 2)", to: "compatible/b", thread: "t" },
    ]);
    expect([gateway.model, ...events("model_call").map(({ model }) => model)]).toEqual(Array(3).fill("compatible/b"));
  });

  test.for([
    ["an outage", down, ["one", "one", "one", "two"]],
    ["a long Retry-After", busy(30_000), ["one", "two"]],
    ["spent credit", unpaid, ["one", "two"]],
    ["a refused key", apiError(401, "No"), ["one", "two"]],
    ["a retired model", apiError(404, "No such model"), ["one", "two"]],
  ] as const)("%s is not waited for key by key", async ([, error, keys]) => {
    const chain = [server("compatible/a", [error], { _API_KEY: "one,two" }), server("compatible/b", [hello])];
    await (await gatewayTo(chain)).ask();
    expect(keysOf(chain[0])).toEqual(keys);
  });

  test("a call goes back to a busy model when its fallback is of no use", async () => {
    const chain = [server("compatible/a", [...Array(5).fill(busy(0)), hello]), server("compatible/b", [unpaid])];
    const { ask, events } = await gatewayTo(chain);
    await ask();
    expect(events("model_switch").map(({ to }) => to)).toEqual(["compatible/b", "compatible/a"]);
  });

  test("when all fail, the error tells of each, and a later task tries again", async () => {
    const chain = [server("compatible/a", [unpaid, hello]), server("compatible/b", [down])];
    await expect((await gatewayTo(chain)).ask()).rejects.toMatchObject({
      code: "model_out_of_credit",
      message: expect.stringMatching(/a is out of credit.*\n.*b failed to answer: Overloaded. It was tried 7 times/),
    });
    expect((await (await gatewayTo(chain)).ask()).content).toMatchObject([{ text: "Hello" }]);
  });

  test("a request that is refused as such goes to no other model", async () => {
    const chain = [server("compatible/a", [apiError(400, "Bad tool")]), server("compatible/b", [hello])];
    await expect((await gatewayTo(chain)).ask()).rejects.toMatchObject({ code: "model_refused" });
    expect(chain[1].requests).toEqual([]);
  });

  test("a task that picks a model never falls back to one before it", async () => {
    const chain = [server("compatible/hosted", [hello]), server("compatible/local", [unpaid])];
    const { ask } = await gatewayTo(chain, {}, { task: { models: ["compatible/local"] } });
    await expect(ask()).rejects.toMatchObject({ code: "model_out_of_credit" });
  });

  test("a fallback with a smaller window is not sent what it cannot hold", async () => {
    const chain = [server("compatible/a", [unpaid]), server("compatible/b", [hello], { _CONTEXT_TOKENS: "4000" })];
    const { ask, gateway } = await gatewayTo(chain);
    await expect(ask([user("字".repeat(4000))])).rejects.toMatchObject({ code: "context_overflow" });
    expect([gateway.contextWindow, chain[1].requests.length]).toEqual([4000, 0]);
    await ask();
    expect(chain.map(({ requests }) => requests.length)).toEqual([1, 1]);
  });
});

describe("cool-downs", () => {
  test("hold on another worker, and on one that starts later", async ({ onTestFinished }) => {
    const chain = [server("compatible/a", [busy(600_000)]), server("compatible/b", [hello])];
    const running = await openWorker();
    onTestFinished(running.close);
    await (await gatewayTo(chain)).ask();
    await expect.poll(() => running.coolDowns.of(routeOf(chain[0])).reason).toContain("Slow down");
    const late = await openWorker();
    onTestFinished(late.close);

    for (const worker of [running, late]) {
      const { ask, events } = await gatewayTo(chain, {}, { worker });
      await ask();
      expect(events("model_switch")).toMatchObject([{ reason: expect.stringContaining("Slow down") }]);
    }
    expect(chain[0].requests).toHaveLength(1);
  });

  test("once over, the first choice is used again", async () => {
    const chain = [server("compatible/a", [hello]), server("compatible/b", [hello])];
    let benchedUntil = Infinity;
    const of = (id: string) => ({ pausedUntil: 0, benchedUntil: id === routeOf(chain[0]) ? benchedUntil : 0 });
    const { ask, events } = await gatewayTo(chain, {}, { worker: { ...core, coolDowns: { of } } as never });
    await ask();
    benchedUntil = 0;
    await ask();
    expect(events("model_switch")).toMatchObject([{ to: "compatible/b" }, { to: "compatible/a" }]);
  });

  test("a pause holds every task on that key, and a shorter one does not end it", async () => {
    const open: ServerResponse[] = [];
    const model = server("compatible/a", [(response) => open.push(response), busy(60_000), hello]);
    const [early, paused, late] = await Promise.all([0, 1, 2].map(() => gatewayTo([model])));
    const cancel = new AbortController();
    const endings = [];
    const ask = (task: typeof early) => endings.push(task.ask(OPENING, { signal: cancel.signal }).catch((why) => why));

    ask(early);
    await expect.poll(() => open).toHaveLength(1);
    ask(paused);
    await expect.poll(() => paused.events("model_retry")).toHaveLength(1);
    sendError(open[0], busy(0));
    await expect.poll(() => early.events("model_retry")).toHaveLength(1);
    ask(late);
    await expect
      .poll(() => [early.steps.at(-1), ...late.steps])
      .toEqual(Array(2).fill("Waiting to call the model again"));
    cancel.abort("cancelled");
    expect(await Promise.all(endings)).toEqual(Array(3).fill("cancelled"));
    expect(model.requests).toHaveLength(2);
  });
});

describe.concurrent("cost", () => {
  const priced = (answers) => server("compatible/a", answers, { _PRICE: "1000,2000" });

  test("cache reads and writes have their own prices", async () => {
    const counts = { input_tokens: 100, cache_read_input_tokens: 10_000, cache_creation_input_tokens: 1000 };
    const model = server("anthropic/claude-sonnet-4-5", [
      async (response, relay) => {
        const stream = String(await relay({ ...hello, usage: { input_tokens: 1, output_tokens: 50 } }));
        response.end(stream.replaceAll('"input_tokens":1', JSON.stringify(counts).slice(1, -1)));
      },
    ]);
    const { ask, events, gateway } = await gatewayTo([model]);
    await ask();
    const cost = (100 * 3 + 10_000 * 0.3 + 1000 * 3.75 + 50 * 15) / 1e6;
    expect(events("model_call")).toMatchObject([
      { inputTokens: 11_100, cachedTokens: 10_000, outputTokens: 50, cost: expect.closeTo(cost, 9) },
    ]);
    expect(gateway.contextWindow).toBe(200_000);
  });

  test("a local server does not cost what a model of the same name costs elsewhere", async () => {
    const { ask, events } = await gatewayTo([server("compatible/gpt-5", [hello])]);
    await ask();
    expect(events("model_call")).toMatchObject([{ cost: null }]);
  });

  test("an empty reply is paid for, but is no step", async () => {
    const { ask, charges } = await gatewayTo([priced([using(1000, 500, { content: "" }), using(1000, 500)])]);
    await ask();
    expect(charges).toMatchObject([
      { steps: 0, cost: 2 },
      { steps: 1, cost: 2 },
    ]);
  });

  test.for([
    [{ DRYDOCK_MAX_COST: "3" }, {}],
    [{}, { maxCost: 3 }],
    [{ DRYDOCK_MAX_COST: "3" }, { maxCost: 100 }],
  ])("the lower of %j and %j stops the attempt", async ([env, task]) => {
    const { ask } = await gatewayTo([priced([using(1000, 500)])], env, { task });
    await ask();
    await ask();
    await expect(ask()).rejects.toMatchObject({ code: "cost_budget", message: expect.stringContaining("$3") });
  });

  test("under a budget, a model of unknown price is never called", async () => {
    const [unknown, env] = [server("compatible/b", [hello]), { DRYDOCK_MAX_COST: "3" }];
    await expect((await gatewayTo([unknown], env)).ask()).rejects.toMatchObject({ code: "price_unknown" });
    await expect((await gatewayTo([priced([unpaid]), unknown], env)).ask()).rejects.toThrow(/credit.*\n.*b is unknown/);
    expect(unknown.requests).toEqual([]);
  });
});

test("a subagent has its own model and a share, and what it uses counts for its parent", async () => {
  const chain = [server("compatible/big", [hello]), server("compatible/small", [hello])];
  const env = { DRYDOCK_MAX_STEPS: "5", DRYDOCK_SUBAGENT_MODEL: "compatible/small" };
  const { ask, gateway, question } = await gatewayTo(chain, env);
  await expect(gateway.share({ model: "compatible/dear", fraction: 1 })).rejects.toThrow(
    "Choose from compatible/small",
  );
  await ask();
  const subagent = await gateway.share({ fraction: 0.5 });
  await subagent.ask(question());
  await subagent.ask(question());
  await expect(subagent.ask(question())).rejects.toMatchObject({ code: "share_used" });
  await ask();
  await ask();
  await expect(ask()).rejects.toMatchObject({ code: "step_budget" });
  expect(chain.map(({ requests }) => requests.length)).toEqual([3, 2]);
});

test("under a monthly budget too, a model of unknown price is never called", async () => {
  const unknown = server("compatible/a", [hello]);
  await setBudget(core.db, "repository", EVERY, 100);
  await expect((await gatewayTo([unknown])).ask()).rejects.toMatchObject({ code: "price_unknown" });
  await setBudget(core.db, "repository", EVERY, null);
  expect(unknown.requests).toEqual([]);
});
