import type { Page } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { gate } from "../../support/gate.ts";
import { button, choose, field, inspect, link, pick, see } from "../browser.ts";
import { browser, drydock, failing, model, repo, titles } from "./team.ts";

const row = (page: Page, name: string | RegExp) => page.getByRole("article", { name });
const shown = (page: Page) => page.getByRole("article").evaluateAll((rows) => rows.map(({ ariaLabel }) => ariaLabel));

test("search and filters live in the address, and only the rows in view are drawn", async () => {
  const page = await browser.signIn(drydock);
  await see(row(page, "(T184)"), "+84", "Tests passed", "#184", "$1.18");
  await inspect(page, "list");
  await button(page, "Show more").first().click();
  await row(page, "(T1)").waitFor();

  await field(page, "Search tasks").fill("refunds");
  await page.waitForURL(/search=refunds/);
  await pick(page, "Filter by repository", "acme/billing");
  await choose(page, "Filter by group", "Done");
  const wanted = await titles({ search: "refunds", repo: "acme/billing", group: "done" });
  expect(wanted).toHaveLength(2);
  await expect.poll(() => shown(page)).toEqual(wanted);
  await page.reload();
  await expect.poll(() => shown(page)).toEqual(wanted);
  await page.goBack();
  await button(page, "Filter by group: All groups").waitFor();

  await field(page, "Search tasks").fill("nothing like it");
  await link(page, "Show all tasks").click();
  await expect
    .poll(async () => {
      await page.keyboard.press("End");
      return row(page, "(T2)").count();
    })
    .toBe(1);
  expect((await shown(page)).length).toBeLessThan(60);

  await link(page, /\(T5\)/).click();
  await see(page.getByRole("heading", { level: 1 }), "(T5)");
  await page.goBack();
  await row(page, "(T5)").waitFor();
  await page.keyboard.press("j");
  await page.keyboard.press("Enter");
  await see(page.getByRole("heading", { level: 1 }), "(T2)");
});

test("the keys move, select, archive and open, and the palette finds tasks and commands", async () => {
  const page = await browser.signIn(drydock, "/?group=review");
  await row(page, "(T184)").waitFor();
  for (const key of ["j", "x", "j", "x"]) await page.keyboard.press(key);
  await see(page, "2 selected");
  await page.keyboard.press("e");
  await button(page.getByRole("heading"), "Ready for review 18").waitFor();
  await link(page, "Ready for review 18").waitFor();
  await button(page, "Undo").click();
  await link(page, "Ready for review 20").waitFor();

  await page.keyboard.press("?");
  await see(page.getByRole("dialog"), "Next row");
  await page.keyboard.press("Escape");
  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("combobox").fill("dark");
  await page.keyboard.press("Enter");
  await expect.poll(() => page.evaluate("getComputedStyle(document.body).colorScheme")).toBe("dark");

  await choose(page, "Preferences", "System theme");
  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("combobox").fill("time");
  await page.getByRole("option", { name: "time zones" }).first().waitFor();
  await inspect(page, "palette");
  await page.getByRole("combobox").fill("t163");
  await page.getByRole("option", { name: "(T163)" }).waitFor();
  await page.keyboard.press("Enter");
  await see(page.getByRole("heading", { level: 1 }), "(T163)");

  await page.keyboard.press("g");
  await page.keyboard.press("l");
  await see(page, /tasks, up to \d at once/);
  await page.getByRole("radio", { name: "15 min" }).check();
  await link(page, /\(T200\).*Running for/).waitFor();
  await link(page, /\(T150\)/).waitFor({ state: "hidden" });
  await inspect(page, "timeline");
});

test("tasks are cancelled and retried in bulk, and another tab follows", async () => {
  const { turn, open } = gate("Done.");
  onTestFinished(open);
  model.script("Wait here", [turn]);
  const first = await drydock.submit(repo, "Wait here, 1");
  await drydock.until(first.id, "running");
  await drydock.submit(repo, "Wait here, 2");

  const page = await browser.signIn(drydock, `/?search=wait`);
  await see(page, "Working");
  const tab = await page.context().newPage();
  await tab.goto(`${drydock.url}/?group=working`);
  await see(tab, "Wait here, 1");

  await field(page, "Select Wait here, 1").click();
  await field(page, "Select Wait here, 2").click({ modifiers: ["Shift"] });
  // The group that the tasks move to is the last to answer.
  const done = gate();
  await page.route(/tasks\?.*group=done/, (route) => done.turn().then(() => route.continue()));
  const emptied = ["working", "queued"].map((group) =>
    page.waitForResponse(
      async (answer) =>
        answer.url().includes(`group=${group}`) && (await answer.json().catch(() => ({}))).items?.length === 0,
    ),
  );
  await button(page, "Cancel").click();
  await see(tab, "No tasks here");
  await tab.close();

  open();
  await Promise.all([...emptied, see(page, "Cancelled 2 tasks")]);
  await page.getByText("2 selected").waitFor({ state: "hidden" });
  for (const name of ["Wait here, 1", "Wait here, 2"]) await see(row(page, name), "Cancelled");
  await field(page, "Select all in Done").check();
  done.open();
  await inspect(page, "selection");
  await button(page, "Retry").click();
  for (const name of ["Wait here, 1", "Wait here, 2"]) await see(row(page, name), "Completed");
});

test("a task that needs its user is announced once, while the dashboard is not in front", async () => {
  const page = await browser.signIn(drydock);
  await row(page, "(T184)").waitFor();
  await page.context().grantPermissions(["notifications"]);
  // Playwright keeps every page in front. The notifications are Chromium's own, and are only overheard.
  await page.evaluate(`window.made = []; window.shown = []; document.hasFocus = () => false;
    window.Notification = class extends Notification {
      constructor(...given) { super(...given); made.push(this); this.onshow = () => shown.push([this.title, this.body]) }
    }`);
  await choose(page, "Preferences", "Notify me of my tasks");

  const { id, error } = await failing("Call for help");
  await row(page, "Call for help").filter({ hasText: "Failed" }).waitFor();
  await drydock.client.call("changeTasks", { body: { action: "archive", tasks: [id] } });
  await row(page, "Call for help").waitFor({ state: "hidden" });
  await drydock.client.call("changeTasks", { body: { action: "unarchive", tasks: [id] } });
  await row(page, "Call for help").waitFor();
  await expect.poll(() => page.evaluate("shown")).toEqual([["Needs you: Call for help", error]]);
  expect(await page.evaluate("made.length")).toBe(1);

  await page.evaluate(`made[0].dispatchEvent(new Event("click"))`);
  await see(page.getByRole("heading", { level: 1 }), "Call for help");
});

test("a list that cannot be read says so, and can be asked for again", async () => {
  const page = await browser.signIn(drydock, "/timeline");
  await page.route("**/api/v1/tasks?*", (route) => route.fulfill({ status: 429, json: { message: "Not just now." } }));
  await link(page, "Tasks").click();
  await see(page.getByRole("alert"), "Not just now.");
  await page.unrouteAll();
  await button(page, "Try again").click();
  await row(page, "(T184)").waitFor();
});
