import { readFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { gate } from "../../support/gate.ts";
import { shell, tool } from "../../support/model.ts";
import { button, choose, field, headerOf, inspect, link, see } from "../browser.ts";
import { GIF } from "./gif.ts";
import { project, watch } from "./project.ts";

test("a task is watched and steered as it works, then its diff and its tests are read", async () => {
  const { turn, open } = gate(shell("true"));
  project.model.script("Be brief", ["## Summary\n\n- `greet` now uses a **template**\n- [x] the notes moved"]);
  project.model.script("Modernise the greeting", [
    ["First, the tests as they are.", shell("sh check.sh")],
    tool("edit", { path: "greet.js", old_text: '"Hello, " + name', new_text: `\`Hello, \${name}!\`` }),
    tool("read", { colour: 7 }),
    shell(String.raw`mv notes.md tips.md; printf '\0\1\2' > logo.bin; seq 20000 > numbers.txt`),
    turn,
  ]);
  const { id, page, phase } = await watch("Modernise the greeting");
  const transcript = page.getByRole("region", { name: "Transcript" });

  await button(page, /Run mv notes/).waitFor();
  await see(transcript.getByRole("insertion"), "`Hello, ");
  await see(transcript, "snapshot");
  await button(page, /Run sh check/).click();
  await see(transcript.locator("[data-fg=green]"), "ok");
  await button(page, /Call read Failed/).click();
  await see(transcript, '"colour": 7');
  await inspect(page, "running");

  await field(page, "Message").fill("Be brief");
  await field(page, "Message").evaluate((box, data) => {
    const clipboardData = new DataTransfer();
    const bytes = Uint8Array.from(atob(data), (character) => character.charCodeAt(0));
    clipboardData.items.add(new File([bytes], "dot.gif", { type: "image/gif" }));
    box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  }, GIF);
  await button(page, "Remove image 1").waitFor();
  await button(page, "Send").click();
  await see(transcript, "Be brief");
  const attachment = transcript.getByRole("img", { name: "Attachment 1" });
  await expect.poll(() => attachment.evaluate((image) => image.naturalWidth)).toBe(1);
  open();
  await see(phase, "Completed");
  await transcript.getByRole("heading", { name: "Summary" }).waitFor();
  const { result } = await project.drydock.task(id);
  expect(await link(page, /Pull request/).getAttribute("href")).toBe(result?.pullRequestUrl);

  await link(page, /Changes/).click();
  const file = (name: string) => page.getByRole("article", { name });
  await see(file("greet.js").locator(".diff-code-insert"), "name");
  await see(file("logo.bin"), "Binary file");
  await see(file("tips.md"), "notes.md →", "No lines changed");
  await see(file("numbers.txt"), "Large diff");
  await button(file("numbers.txt"), /numbers\.txt/).click();
  await button(file("numbers.txt"), "Comment on line 9").waitFor();
  expect(await page.locator(".diff-line").count()).toBeLessThan(200);
  await expect
    .poll(async () => {
      await page.getByRole("region", { name: "Changes" }).press("End");
      return button(page, "Comment on line 20000").count();
    })
    .toBe(1);

  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download patch").click()]);
  expect(await readFile(await download.path())).toEqual(await project.drydock.diff(id));

  await link(page, "Tests").click();
  await see(page, "Drydock ran the tests", "Exit code only", "exited with code 0", "the greeting is polite");
});

test("the agent's plan, subagent, question and requests are shown, and a follow-up plans first", async () => {
  const { model, plain: repo } = project;
  const steps = (status: string) => [
    { step: "Look around", status: "completed" },
    { step: "Choose a word", status },
  ];
  const patch = "*** Begin Patch\n*** Update File: word.txt\n-grey\n+teal\n*** End Patch";
  model.script("Count the files", [shell("ls | wc -l"), "There are two."]);
  model.script("Name a colour", [
    tool("update_plan", { steps: steps("in_progress") }),
    tool("delegate", { prompt: "Count the files" }),
    tool("ask_user", { question: "Which **colour**?", options: ["Teal it is", "Rust it is"] }),
  ]);
  model.script("Teal it is", [[tool("apply_patch", { patch }), tool("update_plan", { steps: steps("completed") })]]);
  model.script("Add a shade", ["1. Mix a shade."]);
  const { page, phase } = await watch("Name a colour", { repo });
  const plan = page.getByRole("group", { name: "Plan" });

  await see(phase, "Waiting");
  await see(headerOf(page), /tokens.*cost unknown/);
  await plan.click();
  await see(plan, "1 of 2 done", "Look around");
  await button(page, /Context AGENTS\.md/).click();
  await button(page, /Delegate Count the files 1 call/).click();
  await see(page.locator(".subagent"), "ls | wc -l", "There are two.");
  await inspect(page, "question");

  await button(page.locator(".question"), /Request: .* tokens/).click();
  await page.getByRole("dialog").locator(".output").press("Home");
  await see(page.getByRole("dialog"), "Request to compatible/scripted", '"model": "scripted"');
  await page.keyboard.press("Escape");

  await button(page, "Teal it is").click();
  await see(page.getByRole("insertion"), "teal");
  await see(plan, "2 of 2 done");
  await see(phase, "Completed");
  await button(page, "More").click();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("menuitem", { name: "Export a recording" }).click(),
  ]);
  expect(await readFile(await download.path(), "utf8")).toContain("Which **colour**?");

  await choose(page, "Mode", "Plan");
  await field(page, "Message").fill("Add a shade");
  await button(page, "Follow up").click();
  await see(page, "Mix a shade.");
  await button(page, "Approve the plan").click();
  await see(page, "The plan is approved.");
  await see(phase, "Completed");
});

test("failing tests are shown as such, and a follow-up mends them", async () => {
  project.model.script("Break it", [shell("touch broken; echo one > kept.txt"), "All tests pass."]);
  project.model.script("Mend it", [shell("rm broken"), "Mended."]);
  const { page, phase } = await watch("Break it");
  await see(phase, "Completed");
  await link(page, "Tests").click();
  await see(page, "Tests failed.", "exited with code 3", "the greeting is broken");

  await field(page, "Message").fill("Mend it");
  await page.reload();
  await button(page, "Follow up").click();
  await see(page, "Mended.");
  await see(headerOf(page), "Tests passed");
  expect(await field(page, "Message").inputValue()).toBe("");
});

test("with eight tabs open a task is cancelled, then retried", async () => {
  project.model.script("Take your time", [shell("sleep 600")]);
  const { page, phase } = await watch("Take your time");
  await button(page, /Run sleep 600/).waitFor();
  for (let tabs = 1; tabs < 8; tabs++) {
    const tab = await page.context().newPage();
    await Promise.all([tab.waitForEvent("websocket"), tab.goto(page.url())]);
  }

  await page.bringToFront();
  await button(page, "Cancel").click();
  await see(phase, "Cancelled");

  project.model.script("Take your time", ["Quicker this time."]);
  await button(page, "Retry").click();
  await see(page, "Quicker this time.");
  await see(phase, "Completed");
});

test("markup from a prompt, the model, a command or a file stays text", async () => {
  const markup = "<img src=x onerror=alert(1)>";
  project.model.script(markup, [
    tool("write", { path: `${markup}.html`, content: "<script>alert(2)</script>\n" }),
    shell("cat ./*.html"),
    `${markup}\n\n![a chart](${project.model.url}/chart.png) ![own](/icon.svg) [press here](javascript:alert(3))`,
  ]);
  const { page, phase } = await watch(markup, { repo: project.plain });
  const live = page.locator("main :is(img, script, [href^='javascript'])");
  await see(phase, "Completed");
  await button(page, /Run cat/).click();
  await see(page.locator(".output"), "<script>alert(2)</script>");
  await see(page.locator(".markdown"), markup, "[image: a chart]", "press here");
  expect(await live.count()).toBe(0);

  await link(page, /Changes/).click();
  await see(page.getByRole("article"), `${markup}.html`, "<script>alert(2)</script>");
  expect(await live.count()).toBe(0);
});
