import { expect, test } from "vitest";
import { shell, tool } from "../../support/model.ts";
import { button, inspect, link, see } from "../browser.ts";
import { project } from "./project.ts";

/** Sets the title, writes and reads the clipboard, makes a link, asks for the title back, and repeats without end. */
const TRICKS = String.raw`printf '\e]0;taken\a\e]52;c;dGFrZW4=\a\e]52;c;?\a\e[21t'
printf '\e]8;;http://127.0.0.1:1/\aa link\e]8;;\a <img src=x onerror=alert(1)>\n'
printf 'x\e[2147483647b\e[2147483647S\e[2147483647L\n'
read -rt 0.5 -n 1 answer; echo "answered [$answer]"
`;

test("a terminal opens on the task's files, and its output cannot act on the page", async () => {
  const { browser, drydock, model, plain } = project;
  model.script("Change the word", [[shell("echo after > word"), tool("write", { path: "tricks", content: TRICKS })]]);
  const task = await drydock.run(plain, "Change the word");
  const page = await browser.signIn(drydock, `/tasks/${task.id}`);
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  const acts: string[] = [];
  page.on("dialog", (dialog) => acts.push(dialog.message()) && dialog.dismiss());
  page.on("popup", (popup) => acts.push(popup.url()));

  await link(page, "Terminal").click();
  await button(page, "Open a terminal").click();
  const terminal = page.getByRole("region", { name: "Terminal" });
  await see(terminal, "Changes here are not kept");
  const enter = (line: string) => page.keyboard.type(`${line}\n`);
  await enter("cat word; ls --color -a");
  await see(terminal, /^after$/);

  const pasted = `echo ${"é🚢".repeat(500)} | wc -c`;
  await page.evaluate(`navigator.clipboard.writeText(${JSON.stringify(pasted)})`);
  await page.keyboard.press("Control+v");
  await see(terminal, "🚢");
  await enter("");
  await see(terminal, /^3001$/);

  const title = await page.title();
  await enter("clear; bash tricks");
  await see(terminal, "answered []", "<img src=x");
  const { x, y } = (await terminal.getByText("a link").boundingBox()) ?? { x: 0, y: 0 };
  await page.mouse.click(x + 10, y + 5);
  expect([await page.title(), await page.evaluate("navigator.clipboard.readText()"), acts]).toEqual([
    title,
    pasted,
    [],
  ]);
  await inspect(page, "terminal");

  // It lasts while other tabs of the task are looked at, and follows the window's size.
  await link(page, /^Changes/).click();
  await link(page, "Terminal").click();
  await terminal.locator(".xterm").click();
  await enter("clear; until (($(tput cols) < 80)); do sleep 0.1; done; echo narrow$((6 * 7))");
  await page.setViewportSize({ width: 500, height: 800 });
  await see(terminal, "narrow42");

  await enter("exit");
  await see(terminal, "The shell has exited.");
  await button(terminal, "Open a new one").click();
  await see(terminal, "Changes here are not kept");
  await page.keyboard.press("Shift+Tab");
  await page.keyboard.press("Enter");
  await button(page, "Open a terminal").waitFor();
  await expect.poll(drydock.containers).toEqual([]);
});
