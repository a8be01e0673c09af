import { expect, test } from "vitest";
import { gate } from "../../support/gate.ts";
import { shell, tool } from "../../support/model.ts";
import { button, choose, field, headerOf, inspect, link, phaseOf, pick, see } from "../browser.ts";
import { project, watch } from "./project.ts";

const SUITE = `const { test } = require("node:test");
const { equal } = require("node:assert");
for (let n = 1; n <= 60; n++) test("halves <b>" + n + "</b>", () => equal(require("./half.js")(n + 0.5), n / 2 + 0.25));
`;

test("a change to CI waits for a person, who leaves a file out and publishes the rest", async () => {
  const { drydock, model, plain: repo } = project;
  model.script("Add a workflow", [
    shell("mkdir -p .github/workflows; echo 'on: push' | tee .github/workflows/ci.yml junk"),
  ]);
  const { id, page, phase } = await watch("Add a workflow", { repo });
  await see(headerOf(page), "Waiting", "which CI would run");
  await link(page, /Changes/).click();
  await button(page.getByRole("article", { name: "junk" }), "More for this file").click();
  await page.getByRole("menuitem", { name: "Leave out" }).click();
  await see(headerOf(page), "First confirm or keep 1 struck-out file");
  await inspect(page, "waiting");

  await button(page, "Leave out 1 file").click();
  await see(page, "1 file changed");
  await button(page, "Open pull request").click();
  await see(phase, "Completed");
  const { result } = await drydock.task(id);
  expect(repo.git("diff", "--name-only", result.baseCommit, result.branch)).toBe(".github/workflows/ci.yml");
});

test("attempts by two models stand side by side with their proof, and the other one is used", async () => {
  const { browser, drydock, github, model } = project;
  const repo = github.createRepo("acme/halves", {
    ".drydock.yml": "test: node --test\nchecks:\n  syntax: node --check half.js\n",
    "half.js": "module.exports = (n) => n >> 1;\n",
    "half.test.js": SUITE,
  });
  const fix = "module.exports = (n) => n / 2;\n";
  const { turn, open } = gate("Halved.");
  model.script("Halve exactly", [
    ({ model: name }) => [
      `I am ${name}.`,
      tool("write", { path: "half.js", content: name === "wordy" ? `// Divides.\n${fix}` : fix }),
    ],
    turn,
  ]);

  const page = await browser.signIn(drydock);
  await pick(page, "Repository", repo.fullName);
  await choose(page, "Attempts", "2");
  for (const name of ["compatible/wordy", "compatible/terse"]) await pick(page, "Model", name);
  await field(page, "Task 1").fill("Halve exactly");
  await button(page, "Start task").click();
  await link(page, "Halve exactly").click();
  await see(page, "I am wordy.");
  open();
  await see(phaseOf(page), "Completed");
  await see(page, "I am terse.");

  // The proof came over the socket, which carries only fifty names of a list.
  await link(page, "Tests").click();
  await see(page, "60 tests fail without this change and pass with it");
  await see(page.getByRole("list", { name: "Checks" }), "syntax", "Passed");
  await inspect(page, "proof");
  const fixed = page.getByRole("group", { name: "Fixed" });
  await fixed.click();
  await expect.poll(() => fixed.getByText(/halves <b>\d+<\/b>$/).count()).toBe(60);

  await link(page, /Attempts/).click();
  const card = (number) => page.getByRole("article", { name: `Attempt ${number}` });
  await see(card(2), "Chosen", "compatible/terse", "Tests passed", "It changes 2 lines, and attempt 1 changes 3");
  await inspect(page, "attempts");
  await link(card(1), "Diff").click();
  await see(page.getByRole("article", { name: "half.js" }), "Divides");

  await link(page, /Attempts/).click();
  await button(card(1), "Use this one").click();
  await see(card(1), "Chosen");
  await expect.poll(() => repo.git("show", `${repo.pulls[0].head.ref}:half.js`)).toContain("Divides");
});

test("conflicts show on both tasks, which are combined, and a branch is brought up to date", async () => {
  const { browser, drydock, github, model } = project;
  const repo = github.createRepo("acme/paint", { "colour.txt": "grey\n" });
  const paint = (colour) => [shell(`echo ${colour} > colour.txt`)];
  for (const colour of ["red", "blue"]) model.script(`Paint it ${colour}`, paint(colour));
  model.script("Merge the base branch in", paint("pink"));
  await Promise.all([drydock.run(repo, "Paint it red"), drydock.run(repo, "Paint it blue")]);

  const page = await browser.signIn(drydock);
  for (const name of ["Paint it red", "Paint it blue"]) {
    await see(page.getByRole("article", { name }), "1 conflict", "Conflicts in colour.txt");
    await field(page, `Select ${name}`).check();
  }

  // The base moves while the two are combined.
  const { turn, open, reached } = gate();
  model.script("Combine these changes", [...paint("purple"), turn]);
  await button(page, "Combine 2 tasks").click();
  await reached();
  await repo.as("maintainer").push({ "colour.txt": "white\n" });
  open();
  await see(headerOf(page), "Combine: Paint it red; Paint it blue", "Completed", "Update branch");
  const branch = repo.pulls.at(-1).head.ref;
  expect(repo.git("show", `${branch}:colour.txt`)).toBe("purple");
  await inspect(page, "conflicts");

  await button(page, "Update branch").click();
  await expect.poll(() => repo.git("show", `${branch}:colour.txt`)).toBe("pink");
});
