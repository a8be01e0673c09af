import { expect, onTestFinished, test } from "vitest";
import { startService } from "../../notifications/services.ts";
import { shell, tool } from "../../support/model.ts";
import { button, field, inspect, see } from "../browser.ts";
import { project } from "./project.ts";

test("a chat that an admin adds hears a task's question, and then its result", async () => {
  const { browser, drydock, model, plain: repo } = project;
  const slack = await startService("slack");
  onTestFinished(slack.close);
  const page = await browser.signIn(drydock, "/settings/notifications");
  await button(page, "Add a destination").click();
  await field(page, "Name").fill("#team");
  await field(page, "Webhook URL").fill(slack.url);
  await field(page, "Hold messages in quiet hours").check();
  await inspect(page, "destination");
  // What was entered outlives a stray click, and an Escape that is not confirmed.
  await page.mouse.click(5, 5);
  await Promise.all([
    page.waitForEvent("dialog").then((question) => question.dismiss()),
    page.keyboard.press("Escape"),
  ]);
  await field(page, "Hold messages in quiet hours").uncheck();
  await button(page, "Save").click();

  slack.troubles.push((response) => response.writeHead(410).end("channel_is_archived"));
  await button(page, "Send a test").click();
  await see(page.getByRole("alert"), "HTTP 410 channel_is_archived");
  await inspect(page, "notifications");
  await button(page, "Send a test").click();
  await see(page, "Delivered");

  model.script("pick a colour", [tool("ask_user", { question: "Red or blue?" }), shell("echo blue > colour")]);
  const { id } = await drydock.submit(repo, "pick a colour");
  await expect.poll(() => slack.messages[1]?.raw).toMatch(`<${drydock.url}/tasks/${id}|Open>`);
  expect(slack.messages[1].raw).toMatch(/Needs an answer.*Red or blue/);

  await button(page, "Change #team").click();
  await page.getByRole("menuitem", { name: "Edit" }).click();
  await field(page, repo.fullName).check();
  await button(page, "Save").click();
  await see(page, `needs you, in ${repo.fullName}.`);
  await drydock.say(id, "Blue");
  await expect.poll(() => slack.messages[2]?.raw).toMatch("Ready, untested");

  const secret = new URL(slack.url).pathname;
  expect(JSON.stringify(await drydock.client.call("listDestinations", {})) + drydock.output()).not.toContain(secret);
});
