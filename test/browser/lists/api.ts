import { expect, test } from "vitest";
import { drydock, failing, list, repo, titles } from "./team.ts";

const { client } = drydock;

test("tasks are counted, filtered and paged by what they need", async () => {
  expect(await client.call("countTasks", {})).toEqual({ needs_you: 10, review: 20, working: 0, queued: 0, done: 170 });
  expect(await list({ status: "failed,cancelled" })).toHaveLength(20);
  expect(await list({ group: "needs_you,review" })).toHaveLength(30);
  expect(new Set((await list({ repo: "acme/billing" })).map(({ repo }) => repo))).toEqual(new Set(["acme/billing"]));

  const numbers = [];
  for (let cursor: string | null | undefined; cursor !== null; ) {
    const page = await client.call("listTasks", { query: { group: "review", limit: 7, cursor } });
    numbers.push(...page.items.map(({ title }) => Number(/T(\d+)/.exec(title)?.[1])));
    cursor = page.nextCursor;
  }
  expect(numbers).toEqual([9, 8, 7, 6, 5, 4, 3, 2, 1, 0].flatMap((score) => [score * 20 + 4, score * 20 + 3]));
  await expect(list({ status: "finished" })).rejects.toMatchObject({ status: 400 });
});

test("a search finds the beginnings of words in any script and case, a number or an id, and is never code", async () => {
  const title = "Über-fix formatBytes in src/units.ts, 登录页面";
  const { id } = await failing(`${title}\n\nIt is O'Brien's Привет.`);
  for (const search of [
    "uber",
    "ÜBER FIX",
    "formatb",
    "bytes",
    "units.ts",
    "页面",
    "o'brien",
    "привет",
    id.slice(0, 6),
  ]) {
    expect(await titles({ search }), search).toEqual([title]);
  }
  for (const search of ["ormat", "uber absent", "%", "\\", "zz') | ('a", "!absent", "\0"]) {
    expect(await titles({ search }), search).toEqual([]);
  }
  expect(await titles({ search: "#44" })).toEqual([expect.stringContaining("(T44)")]);
  expect(await client.call("countTasks", { query: { search: "uber" } })).toMatchObject({ needs_you: 1, done: 0 });
});

test("a prefix names one task, or says why it does not", async () => {
  const [{ id }] = await list();
  const resolve = (prefix: string) => client.call("resolveTask", { params: { prefix } });
  expect(await resolve(id.slice(0, 8).toUpperCase())).toEqual({ id });
  expect(await resolve(id)).toEqual({ id });
  await expect(resolve("a")).rejects.toMatchObject({ status: 409, message: expect.stringMatching(/such as a\w{15}/) });
  await expect(resolve("_")).rejects.toMatchObject({ status: 404 });
});

test("one refusal does not stop a bulk change, and new work brings a task back from the archive", async () => {
  const { id } = await failing("Put me away");
  const archived = await client.call("changeTasks", { body: { action: "archive", tasks: ["missing", id, id] } });
  expect(archived).toMatchObject({ items: [{ id, archived: true }], refused: [{ id: "missing", code: "not_found" }] });
  expect(await titles({ repo: repo.fullName })).not.toContain("Put me away");
  expect(await titles({ archived: "true" })).toEqual(["Put me away"]);

  await drydock.retry(id);
  expect(await drydock.ended(id)).toMatchObject({ archived: false, group: "needs_you" });
  const { items } = await client.call("getTimeline", { query: { repo: repo.fullName } });
  const phases = items.find((lane) => lane.id === id)?.phases.map(({ status }) => status);
  expect(phases).toEqual(["queued", "preparing", "failed", "queued", "preparing", "failed"]);
});
