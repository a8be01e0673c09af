import { expect, test } from "vitest";
import { button, field, link, see } from "../browser.ts";
import { browser, drydock, failing, github, join, repo } from "./team.ts";

async function tabOf(login: string, role: "member" | "viewer") {
  const person = await join(login, role);
  repo.setRole(login, "write");
  const page = await browser.open(`${drydock.url}/healthz`);
  await page.context().addCookies([...person.jar].map(([name, value]) => ({ name, value, url: drydock.url })));
  const frames: string[] = [];
  const socket = page.waitForEvent("websocket");
  await page.goto(drydock.url);
  (await socket).on("framereceived", ({ payload }) => frames.push(String(payload)));
  await page.getByRole("article").first().waitFor();
  return { person, page, frames };
}

test("a viewer sees only their repositories, in every list and on the socket, and is offered no control", async () => {
  const { person, page, frames } = await tabOf("vera", "viewer");
  const vault = github.createRepo("acme/vault", { "keys.md": "" });
  const hidden = await drydock.run(vault, "Rotate the keys", { base: "none" });
  await failing("Rotate the notes");
  await see(page.getByRole("article", { name: "Rotate the notes" }), "Failed");
  expect(frames.join()).toContain("Rotate the notes");
  expect(frames.join()).not.toContain(hidden.id);

  for (const path of ["tasks?archived=any", "tasks?search=rotate", "timeline", "repositories"]) {
    const { raw } = await person.get(`/api/v1/${path}`);
    expect(raw, path).toContain("acme/notes");
    expect(raw, path).not.toMatch(/acme\/(vault|billing)/);
  }
  expect((await person.get("/api/v1/task-counts?search=rotate")).body).toMatchObject({ needs_you: 1 });
  expect((await person.get("/api/v1/tasks?mine=true")).body.items).toEqual([]);
  for (const path of [
    `task-ids/${hidden.id}`,
    "tasks?repo=acme/vault",
    "issues?repo=acme/vault",
    "branches?repo=acme/vault",
  ]) {
    expect((await person.get(`/api/v1/${path}`)).status, path).toBe(404);
  }

  expect(await page.locator("textarea, [type=checkbox]").or(button(page, "New task")).count()).toBe(0);
  await link(page, "Settings").click();
  await link(page, "Account").waitFor();
  expect(await link(page, /GitHub|Repositories|People/).count()).toBe(0);
});

test("a member can change their own tasks in bulk, and no one else's", async () => {
  const { person, page } = await tabOf("max", "member");
  const theirs = await failing("Someone else's chore");
  await person.post("/api/v1/tasks", { repo: repo.fullName, prompt: "My own chore", base: "none" });
  await see(page.getByRole("article", { name: "My own chore" }), "Failed");
  await field(page, "Select Someone else's chore").click();
  await see(page, "1 selected");
  expect(await button(page, /^Archive( \d+)?$/).count()).toBe(0);
  await field(page, "Select My own chore").click();
  await button(page, "Archive 1").click();
  await page.getByRole("article", { name: "My own chore" }).waitFor({ state: "hidden" });

  const { body } = await person.post("/api/v1/task-changes", { action: "archive", tasks: [theirs.id] });
  expect(body).toMatchObject({ items: [], refused: [{ code: "forbidden" }] });
});
