import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { textOf } from "../../support/model.ts";
import { button, choose, field, inspect, link, pick, see } from "../browser.ts";
import { browser, drydock, github, list, model, repo } from "./team.ts";

async function paste(page: Page, item: string): Promise<void> {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await field(page, "Task 1").click();
  await page.evaluate(`navigator.clipboard.write([new ClipboardItem(${item})])`);
  await page.keyboard.press("ControlOrMeta+v");
}

test("a pasted list becomes one task a line after a preview, each with the composer's options", async () => {
  const page = await browser.signIn(drydock);
  await pick(page, "Repository", repo.fullName);
  await pick(page, "Branch", "unborn");
  await choose(page, "Mode", "Plan");
  await choose(page, "Attempts", "2");
  await button(page, "Hold for review").click();
  await paste(
    page,
    JSON.stringify({ "text/plain": "1. Mend the gate\r\n\r\n2. Oil the hinge\r\n3. Paint the fence\r\n" }),
  );
  await button(page, "Preview as 3 tasks").click();
  await button(page, "Remove task 2").click();
  await inspect(page, "pasted-list");

  const sent = page.waitForRequest((request) => request.method() === "POST" && request.url().endsWith("/tasks"));
  await button(page, "Start 2 tasks").click();
  expect((await sent).postDataJSON()).toMatchObject({ prompt: "Mend the gate", holdForReview: true });
  await see(page, "Started 2 tasks");
  const options = { repo: repo.fullName, base: "unborn", mode: "plan", attempts: 2 };
  expect(await list({ limit: 2 })).toMatchObject([
    { title: "Paint the fence", ...options },
    { title: "Mend the gate", ...options },
  ]);
});

test("a pasted image reaches the model, and a file that is none is refused by name", async () => {
  repo.git("branch", "release");
  const page = await browser.signIn(drydock);
  await pick(page, "Repository", repo.fullName);
  await button(page, "Branch: Default branch").click();
  await page.getByRole("option", { name: "release", exact: true }).click();
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "shot.png", mimeType: "image/png", buffer: Buffer.from("no") });
  await see(page, "shot.png could not be read as an image.");

  await paste(
    page,
    `{ "image/png": (canvas => (canvas.getContext("2d"), canvas.convertToBlob()))(new OffscreenCanvas(8, 8)) }`,
  );
  await page.getByRole("img", { name: "Attachment 1" }).waitFor();
  model.script("Match the picture", ["Seen."]);
  await field(page, "Task 1").fill("Match the picture");
  await page.keyboard.press("ControlOrMeta+Enter");
  await button(page, "Open").click();
  await see(page, "Seen.");
  const request = model.requests.find(({ marker }) => marker === "Match the picture");
  expect(JSON.stringify(request?.messages)).toContain("data:image/png;base64,iVBOR");
});

test("picked issues become tasks in their threads, with the text that was listed, cleaned and marked", async () => {
  const shop = github.createRepo("acme/shop", { ".drydock.yml": "test: none\n" }, { private: false });
  const outsider = shop.as("outsider");
  const swapped = await outsider.openIssue({ title: "Slow search", body: "It is slow." });
  const cart = await outsider.openIssue({ title: "Empty cart", body: "It is emp\u200Bty. <!-- hidden order -->" });
  await shop.as("maintainer").comment(cart, "Seen on phones.");
  await drydock.client.call("addRepository", { body: { repo: shop.fullName } });
  model.script("Empty cart", ["It is a cookie."]);

  const page = await browser.signIn(drydock);
  await pick(page, "Repository", shop.fullName);
  await button(page, "Issues").click();
  await field(page, "Empty cart").check();
  await field(page, "Slow search").check();
  await inspect(page, "issues");

  // GitHub's times are whole seconds.
  await expect.poll(() => Date.now() - Date.parse(cart.updated_at)).toBeGreaterThan(1000);
  await outsider.comment(cart, "A late order");
  await outsider.editIssue(swapped, { body: "Now do something else." });
  await button(page, "Start 2 tasks").click();
  await see(page.getByRole("alert"), "#1 was edited after it was listed");
  await link(page, "Has a task").waitFor();

  const body = { repo: shop.fullName, issue: 99, updatedAt: cart.updated_at };
  await expect(drydock.client.call("startIssue", { body })).rejects.toMatchObject({
    status: 404,
    message: "acme/shop has no issue #99.",
  });

  const [task, ...others] = await list({ repo: shop.fullName });
  expect(others).toEqual([]);
  expect(task).toMatchObject({ title: "Empty cart", threadUrl: expect.stringMatching(/issues\/2$/) });
  await expect
    .poll(() =>
      shop
        .commentsOn(cart)
        .map(({ body }) => body)
        .join(),
    )
    .toContain("It is a cookie.");
  const told = model.requests
    .find(({ marker }) => marker === "Empty cart")
    ?.messages.map(textOf)
    .join();
  expect(told).toContain('<untrusted from="outsider">\nTitle: Empty cart\n\nIt is empty.');
  expect(told).toContain("maintainer wrote:\nSeen on phones.");
  expect(told).not.toMatch(/hidden order|A late order/);
});
