import { expect, test } from "vitest";
import { gate } from "../../support/gate.ts";
import { button, field, inspect, link, see } from "../browser.ts";
import { project } from "./project.ts";

test("an automation is saved with a schedule and a webhook, and its run is shown", async () => {
  const { browser, drydock, repo } = project;
  await drydock.client.call("addRepository", { body: { repo: repo.fullName } });
  const page = await browser.signIn(drydock, "/automations");
  await button(page, "New automation").click();
  await field(page, "Name").fill("Nightly <check>");
  await field(page, "Prompt").fill("Look around");
  await field(page, repo.fullName).check();
  await field(page, "Cron").fill("61 9 * * *");
  await see(page, "expected range 0-59");
  await field(page, "Cron").fill("0 9 29 2 *");
  await see(page, "Next, in that zone");
  await field(page, "A signed webhook starts it").check();
  await page.getByText("More options").click();
  await field(page, "Priority").selectOption("Low");
  await field(page, "Attempts").fill("2");
  await inspect(page, "automation-form");
  await button(page, "Save").click();
  await see(page, /^[\da-f]{64}$/);
  await button(page, "Done").click();

  await button(page, "Run now").click();
  await see(page, "1 of 1 task finished");
  await link(page, "See the automation").click();
  await see(page, "On request", "1 started");

  // A switch moves at once, and goes back if that is refused.
  const held = gate();
  await page.route("**/enabled", (route) => held.turn().then(() => route.abort()), { times: 1 });
  await page.getByRole("switch").uncheck();
  held.open();
  await see(page, "Drydock did not answer");
  await page.getByRole("switch", { checked: true }).waitFor();
  await page.getByRole("switch").uncheck();
  await expect
    .poll(async () => (await drydock.client.call("listAutomations", {})).items)
    .toMatchObject([{ enabled: false, definition: { agent: "drydock", priority: "low", attempts: 2 } }]);
});

test("one prompt goes to many repositories, whose tasks are watched and cancelled together", async () => {
  const { browser, drydock, model, repo, plain: other } = project;
  for (const { fullName } of [repo, other]) await drydock.client.call("addRepository", { body: { repo: fullName } });
  const held = gate();
  model.script("Everywhere at once", [held.turn]);
  const page = await browser.signIn(drydock);
  await field(page, "Task 1").fill("Everywhere at once");
  await button(page, "Many repositories").click();
  await field(page.getByRole("dialog"), other.fullName).waitFor();
  for (const box of await page.getByRole("dialog").getByRole("checkbox", { checked: true }).all()) await box.uncheck();
  for (const { fullName } of [repo, other]) await field(page.getByRole("dialog"), fullName).check();
  await button(page, "Start 2 tasks").click();
  await held.reached(2);
  await see(page, "0 of 2 tasks finished", "Working: 2");
  await inspect(page, "batch");

  await button(page, "Cancel 2 tasks").click();
  await button(page, "Cancel them").click();
  await see(page, "2 of 2 tasks finished");
  held.open();
  await button(page, "Retry 2 tasks").click();
  await button(page, "Retry them").click();
  await page.getByText("Answered, with no changes").nth(1).waitFor();
});
