import { expect, test } from "vitest";
import { gate } from "../../support/gate.ts";
import { shell } from "../../support/model.ts";
import { button, choose, field, inspect, link, pick, see } from "../browser.ts";
import { project, watch } from "./project.ts";

const listed = async () => (await project.drydock.client.call("listTasks", {})).items;

test("several tasks are submitted at once, run side by side and become pull requests", async () => {
  const { browser, drydock, model, repo } = project;
  const prompts = ["Add a licence", "Add a changelog", "Add a code of conduct"];
  const { turn, open } = gate("Added it.");
  for (const [index, prompt] of prompts.entries()) model.script(prompt, [shell(`echo text > ${index}.md`), turn]);

  const page = await browser.signIn(drydock);
  await pick(page, "Repository", repo.fullName);
  await field(page, "Task 1").focus();
  for (const prompt of prompts) {
    await page.keyboard.type(`${prompt}\nKeep it short.`);
    await button(page, "Add a task").click();
  }
  await button(page, "Start 3 tasks").waitFor();
  await page.keyboard.press("ControlOrMeta+Enter");

  const rows = prompts.map((name) => page.getByRole("article", { name }));
  for (const row of rows) await see(row, /^Running$/);
  open();
  for (const row of rows) await see(row, "Completed", "Tests passed", "+1");

  const tasks = await listed();
  expect(tasks.map(({ title }) => title).reverse()).toEqual(prompts);
  const links = await link(page, /Pull request/).all();
  expect(await Promise.all(links.map((one) => one.getAttribute("href")))).toEqual(
    tasks.map(({ result }) => result?.pullRequestUrl),
  );
  expect(await field(page, "Task 1").inputValue()).toBe("");
  await inspect(page, "home");
});

test("a refusal names its cause and keeps every prompt, as does a reload", async () => {
  const page = await project.browser.signIn(project.drydock);
  await pick(page, "Repository", "acme/missing");
  await button(page, "Start task").click();
  await see(page.getByRole("alert"), "The prompt is empty.");

  await field(page, "Task 1").fill("A long thought,\nover two lines");
  await button(page, "Add a task").click();
  await field(page, "Task 2").fill("And another");
  await choose(page, "Attempts", "2");
  await button(page, "Start 2 tasks").click();
  await see(page.getByRole("alert"), "acme/missing was not found");

  await page.reload();
  expect(await field(page, "Task 1").inputValue()).toBe("A long thought,\nover two lines");
  expect(await field(page, "Task 2").inputValue()).toBe("And another");
});

test("writing a prompt warms the repository that was used last, and a prompt whose answer was lost makes one task when it is sent again", async () => {
  const page = await project.browser.signIn(project.drydock);
  const warming = page.waitForRequest("**/api/v1/warm");
  await field(page, "Task 1").fill("Only once");
  expect((await warming).postDataJSON()).toEqual({ repo: project.repo.fullName });
  await page.route("**/api/v1/tasks", async (route) => {
    if (route.request().method() !== "POST") return route.continue();
    await route.fetch();
    await route.abort();
  });
  await button(page, "Start task").click();
  await see(page.getByRole("alert"), "Drydock did not answer");

  await page.unrouteAll();
  await button(page, "Start task").click();
  await expect.poll(() => field(page, "Task 1").inputValue()).toBe("");
  expect((await listed()).filter(({ title }) => title === "Only once")).toHaveLength(1);
});

test("a failed task says why, and can be edited as a new one", async () => {
  const { page } = await watch("Tidy the notes\nGently.", { base: "no-such-branch" });
  await see(page.getByRole("alert"), "no-such-branch");

  await button(page, "More").click();
  await page.getByRole("menuitem", { name: "Edit as new task" }).click();
  expect(await field(page, "Task 1").inputValue()).toBe("Tidy the notes\nGently.");
  await button(page, `Repository: ${project.repo.fullName}`).waitFor();
  await button(page, "Branch: no-such-branch").waitFor();
});

test("settings that come from the environment are shown and cannot be changed, and the worker is listed", async () => {
  const page = await project.browser.signIn(project.drydock, "/settings/github");
  await see(page, "DRYDOCK_GITHUB_TOKEN");
  expect(await button(page, "Test and save").count()).toBe(0);
  await link(page, "Workers").click();
  await see(page.getByRole("listitem"), "Ready", /\d of 4 slots in use/, "disk free");
  await see(page, "Nothing waits for a worker.");
  await inspect(page, "workers");

  await page.goto(`${project.drydock.url}/tasks/0123456789abcdef`);
  await see(page, "There is no task");
});

test("a lost connection is shown, and what was missed arrives once it is back", async () => {
  const { browser, drydock, repo } = project;
  const page = await browser.open(`${drydock.url}/`);
  let hangUp = () => {};
  let reachable = true;
  await page.routeWebSocket(/live/, (socket) => {
    hangUp = () => void socket.close();
    if (reachable) socket.connectToServer();
    else hangUp();
  });
  await page.goto("about:blank");
  const connected = page.waitForEvent("websocket");
  await page.goto(`${drydock.url}/#token=${drydock.token}`);
  await connected;

  reachable = false;
  hangUp();
  await see(page, "Offline");
  await drydock.run(repo, "Asked while away");

  reachable = true;
  await see(page.getByRole("article", { name: "Asked while away" }), "Completed", "Answered, with no changes");
  await page.getByText("Offline").waitFor({ state: "hidden" });
});
