import { expect, test } from "vitest";
import { gate } from "../../support/gate.ts";
import { shell, textOf } from "../../support/model.ts";
import { button, field, headerOf, inspect, link, phaseOf, see } from "../browser.ts";
import { GIF } from "./gif.ts";
import { project } from "./project.ts";

const STEPS = Array.from({ length: 60 }, (_, index) => `  step(${index + 1}, "of sixty");\n`).join("");
const svg = (colour: string, inside = "") =>
  `<svg xmlns="http://www.w3.org/2000/svg" width="96" height="64"><circle cx="48" cy="32" r="28" fill="${colour}"/>${inside}</svg>\n`;

test("a held result is read and commented on, followed up, opened as a pull request and merged", async () => {
  const { browser, drydock, github, model } = project;
  const repo = github.createRepo("acme/shop", {
    "art/logo.svg": svg("teal"),
    "src/cart/total.js": `export function total() {\n${STEPS}}\n`,
    "src/readme.md": "# Shop\n",
  });
  const hostile = svg("tomato", "<script>reportFault(1)</script>");
  model.script("Polish the shop", [
    shell(`sed -i 's/step(30,/leap(30,/; s/step(31,/leap(31,/' src/cart/total.js; echo More >> src/readme.md
      printf '${hostile}' > art/logo.svg; echo ${GIF} | base64 -d > art/dot.gif`),
  ]);
  model.script("Hop instead", [shell("sed -i 's/leap/hop/' src/cart/total.js")]);
  const { id } = await drydock.submit(repo, "Polish the shop", { holdForReview: true });
  const page = await browser.signIn(drydock, `/tasks/${id}/changes`);
  const file = (name: string) => page.getByRole("article", { name });
  const tree = page.getByRole("navigation", { name: "Files" });
  const total = file("total.js");

  await see(headerOf(page), "Held for review");
  expect(repo.git("branch", "--list", "drydock/*")).toBe("");
  await see(file("dot.gif"), "1 × 1");
  await see(file("logo.svg"), "Before", "After", "96 × 64");
  await inspect(page, "review-images");

  await page.keyboard.press("v");
  await page.keyboard.press("v");
  await see(page, "2 viewed");
  await see(total.locator(".code-function .diff-code-edit, .diff-code-edit .code-function"), "leap");
  await button(total, "Show the lines before").click();
  await see(total, "step(7,");
  await page.keyboard.press("s");
  await total.locator(".diff-split").first().waitFor();
  await button(total, "Comment on line 31").click();
  await button(total, "Comment on line 32").click({ modifiers: ["Shift"] });
  await field(total, "Comment").fill("Hop instead");
  await inspect(page, "review-split");
  await button(total, "Add to review").click();
  await field(total, "Viewed").check();
  await button(tree, /readme\.md/).click();
  await button(file("readme.md"), "Comment on line 2").click();
  await page.keyboard.type("Half a thou");

  await page.reload();
  await see(page, "2 comments to send", "3 viewed");
  expect(await field(file("readme.md"), "Comment").inputValue()).toBe("Half a thou");
  await button(file("readme.md"), "Discard").click();
  await button(page, "Send review").click();
  await see(page.getByRole("region", { name: "Transcript" }), "Hop instead");
  await link(page, /Changes/).click();
  await see(total, "Changed since viewed", "hop");
  await see(page, "2 viewed");
  expect(await page.getByText("to send").count()).toBe(0);
  expect(textOf(model.requests.find(({ marker }) => marker === "Hop instead").messages.at(-1))).toContain(
    'src/cart/total.js, lines 31–32:\n>   leap(30, "of sixty");\n>   leap(31, "of sixty");\nHop instead',
  );

  await page.getByRole("radio", { name: "Since last run" }).check();
  await see(page, "1 file changed");
  await see(total.locator(".diff-code-delete"), "leap");
  await button(page, "Open pull request").click();
  await see(phaseOf(page), "Completed");
  await button(page, "Merge").click();
  const dialog = page.getByRole("dialog", { name: "Merge #1 into main" });
  await see(dialog, "1 file changed after you viewed it");
  await field(dialog, "Method").selectOption("merge");
  await inspect(page, "review-merge");
  await button(dialog, "Merge").click();
  await see(headerOf(page), "Merged");
  expect(repo.git("show", "main:src/cart/total.js")).toContain("hop(30,");
});

test("a newer result takes the place of the diff on the page, and one key leads to the next task", async () => {
  const { browser, drydock, model, plain: repo } = project;
  const { turn, open } = gate(shell("echo newer > b.txt; echo first > 0.txt"));
  model.script("Grow the lists", [shell("echo kept > a.txt; echo older > b.txt")]);
  model.script("Grow them again", [turn]);
  const { id } = await drydock.run(repo, "Grow the lists");
  await drydock.say(id, "Grow them again");

  const page = await browser.signIn(drydock, `/tasks/${id}/changes`);
  const file = (name: string) => page.getByRole("article", { name });
  for (const name of ["a.txt", "b.txt"]) {
    await button(file(name), "Comment on line 1").click();
    await page.keyboard.type(`About ${name}`);
    await page.keyboard.press("Escape");
  }
  open();
  await see(file("0.txt"), "first");
  await see(file("b.txt"), "newer", "Outdated", "older", "About b.txt");
  await see(file("a.txt").getByRole("table"), "kept", "About a.txt");

  await page.getByRole("button", { name: "Next task", disabled: false }).waitFor();
  await page.keyboard.press("n");
  await page.waitForURL(({ pathname }) => !pathname.includes(id) && pathname.endsWith("/changes"));
});

test("a viewer reads the diff, and is offered nothing that would be refused", async () => {
  const { browser, drydock, model, plain: repo } = project;
  model.script("Leave a mark", [shell("echo here > mark.txt")]);
  const { id } = await drydock.run(repo, "Leave a mark");
  const page = await browser.signIn(drydock, `/tasks/${id}/changes`);
  const controls = page.locator("main").getByRole("button", { name: /Merge|Comment on|Follow up|for this file/ });
  await button(page, "Comment on line 1").waitFor();
  expect(await controls.count()).toBe(4);

  // The server's own checks of each role are tested with its API.
  const me = await drydock.client.call("getMe", {});
  await page.route("**/api/v1/me", (route) => route.fulfill({ json: { ...me, role: "viewer" } }));
  await page.reload();
  await see(page.getByRole("table"), "here");
  expect(await controls.or(link(page, "Terminal")).count()).toBe(0);
});
