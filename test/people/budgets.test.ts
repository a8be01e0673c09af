import { expect, test } from "vitest";
import { type BudgetScope, EVERY } from "../../protocol/people.ts";
import { shell } from "../support/model.ts";
import { waitFor } from "../support/wait.ts";
import { startTeam } from "./team.ts";

// A call costs a dollar or so.
const { model, github, drydock, join, query } = await startTeam({ DRYDOCK_MODEL_PRICE: "1000,1000" });
const repo = github.createRepo("acme/app", { "app.txt": "" });
await drydock.client.call("watchRepository", { body: { name: repo.fullName, mentions: true, reviewPulls: false } });

const setBudget = (scope: BudgetScope, id: string, dollars: number | null) =>
  drydock.client.call("setBudget", { params: { scope, id }, body: { dollars } });
const entryOf = async (scope: BudgetScope, name: string) =>
  (await drydock.client.call("listBudgets", { params: { scope } })).items.find((item) => item.name === name);
const spentBy = (name: string) => ({
  status: 402,
  body: { code: "budget_spent", message: expect.stringContaining(`budget of ${name} is used up`) },
});

test("a person's budget stops their task and keeps its work, and refuses all more until the next month", async () => {
  const person = await join("maintainer");
  const submit = (prompt: string) => person.post("/api/v1/tasks", { repo: repo.fullName, prompt });
  await setBudget("user", person.id, 0.01);
  model.script("spendthrift", [shell("echo kept > app.txt; sleep 1"), ...Array(20).fill(shell("sleep 1"))]);
  const { id, errorCode, usage } = await drydock.ended((await submit("spendthrift")).body.id);
  expect(errorCode).toBe("budget_spent");
  expect(String(await drydock.diff(id))).toContain("+kept");
  expect(await entryOf("user", "maintainer")).toMatchObject({ spent: expect.closeTo(usage.cost), budget: 0.01 });

  expect(await submit("another")).toMatchObject(spentBy("maintainer"));
  expect(await person.post(`/api/v1/tasks/${id}/messages`, { prompt: "go on" })).toMatchObject(spentBy("maintainer"));
  expect(await person.post(`/api/v1/tasks/${id}/retry`)).toMatchObject(spentBy("maintainer"));
  const issue = await repo.as("maintainer").openIssue({ body: "@agent by the side door" });
  await expect.poll(() => repo.commentsOn(issue)[0]?.body).toContain("budget of maintainer is used up");
  expect((await drydock.client.call("listTasks", {})).items).toHaveLength(1);

  await query(`UPDATE "DailyUsage" SET day = date_trunc('month', day) - interval '1 day'`);
  expect((await drydock.ended((await submit("a new month")).body.id)).status).toBe("completed");
});

test("the usual budget holds for someone who only asks on GitHub, also on another's task", async () => {
  for (const login of ["first", "second"]) repo.setRole(login, "write");
  const issue = await repo.as("first").openIssue({ body: "@agent a question" });
  const says = (words: string) =>
    waitFor(
      () => repo.commentsOn(issue).some(({ body }) => body.includes(words)),
      () => words,
    );
  await says("Done.");
  await setBudget("user", EVERY, 0);
  await setBudget("user", (await entryOf("user", "first")).id, 1000);
  await repo.as("second").comment(issue, "@agent and another");
  await says("budget of second is used up");
  repo.setRole("third", "write");
  await repo.as("third").comment(issue, "@agent retry");
  await says("budget of third is used up");
  await setBudget("user", EVERY, null);
});

test("a repository's budget binds admins too, and no other repository", async () => {
  const { id, spent } = await entryOf("repository", repo.fullName);
  expect(spent).toBeGreaterThan(0);
  await setBudget("repository", id, spent / 2);
  await expect(drydock.submit(repo, "more")).rejects.toThrow("budget of acme/app is used up");
  await drydock.submit(github.createRepo("acme/other", { a: "" }), "more", { base: "absent" });
  await setBudget("repository", id, null);
  await drydock.submit(repo, "more", { base: "absent" });
  await expect(setBudget("repository", "unknown", 1)).rejects.toThrow("There is no repository unknown.");
  await expect(setBudget("repository", id, -1)).rejects.toThrow("A budget cannot be below 0.");
});
