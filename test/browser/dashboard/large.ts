import { expect, test } from "vitest";
import type { EventBody } from "../../../protocol/events.ts";
import { shell } from "../../support/model.ts";
import { button, field, link, see } from "../browser.ts";
import { eventWriter } from "./events.ts";
import { project, watch } from "./project.ts";

const SLOW_TESTS = { ".drydock.yml": "test: test ! -e made || sleep 600\n" };

const range = (from: number, to: number) => Array.from({ length: to - from + 1 }, (_, index) => from + index);
const steps = (from: number, to: number) =>
  range(from, to).map((number): EventBody => ({ type: "notice", level: "info", text: `Step ${number}.` }));

/** A finished task's page, and the way to give it more events. */
async function watchFinished(prompt: string) {
  const { id, page, phase } = await watch(prompt);
  await see(phase, "Completed");
  return { page, write: eventWriter(id), transcript: page.getByRole("region", { name: "Transcript" }) };
}

test("of 500,000 lines of log a bounded part is held and a few are drawn, also after leaving and coming back", async () => {
  const { page, write, transcript } = await watchFinished("Log at length");
  const piece = (first: number): EventBody => ({
    type: "log",
    source: "test",
    text: range(first, first + 499)
      .map((number) => `\x1b[32mok\x1b[0m line ${number};\n`)
      .join(""),
  });
  const log = transcript.locator(".output");
  const held = () => log.evaluate((element) => element.scrollHeight / 18);

  for (const batch of range(0, 99)) await write(range(0, 9).map((index) => piece(batch * 5000 + index * 500 + 1)));
  await write(steps(1, 1));
  await see(transcript, "Step 1.");
  await button(page, "Test log").click();
  await see(log, "line 500000;");
  expect(await held()).toBeLessThan(150_000);
  expect(await log.getByText("ok").count()).toBeLessThan(2500);

  await link(page, "Tasks").click();
  await page.goBack();
  await button(page, "Test log").click();
  await see(log, "line 500000;");
  const atFirst = await held();
  expect(atFirst).toBeLessThan(20_000);
  await button(page, "Show earlier steps").click();
  await expect.poll(held).toBeGreaterThan(1.5 * atFirst);
});

test("a long transcript opens at its end, past another attempt's events, and is read from either end a page at a time", async () => {
  const { page, write, transcript } = await watchFinished("Talk at length");
  await write(steps(1, 20_000));
  await write(steps(30_001, 35_000), 2);
  await see(transcript, "Step 20000.");
  const [history] = await Promise.all([page.waitForResponse(/history/), page.reload()]);
  expect((await history.json()).items).toHaveLength(400);
  await see(transcript, "Step 20000.");
  expect(await transcript.getByText("Step").count()).toBeLessThan(100);

  await transcript.press("Home");
  await button(page, "Show earlier steps").click();
  await see(transcript, "Step 19600.", "Step 19601.");
  await transcript.press("Home");
  await button(page, "Go to the start").click();
  await see(transcript, "Talk at length", "Step 1.");
  await transcript.press("End");
  await button(page, "Show later steps").click();
  await see(transcript, "Step 400.");

  await button(page, "Jump to latest").click();
  await see(transcript, "Step 20000.");
  await write(steps(20_001, 20_001));
  await see(transcript, "Step 20001.");

  await write([{ type: "compaction", summary: "## So far", tokensBefore: 180_000, tokensAfter: 21_500 }]);
  await button(page, "Compacted from 180K tokens to 21.5K tokens").click();
  await transcript.getByRole("heading", { name: "So far" }).waitFor();
});

test("a page that was cut off gets exactly the events that it missed", async () => {
  const { page, write, transcript } = await watchFinished("Keep in touch");
  const heard: string[] = [];
  let [isDown, cut] = [false, async () => {}];
  await page.routeWebSocket(/\/events/, (socket) => {
    if (isDown) return socket.close();
    const server = socket.connectToServer();
    cut = async () => {
      server.onMessage(() => {});
      await Promise.all([server.close(), socket.close()]);
    };
    server.onMessage((message) => {
      heard.push(...JSON.parse(String(message)).map(({ text }) => text));
      socket.send(message);
    });
  });
  await page.reload();
  await see(transcript, "Completed");
  await write(steps(1, 1000));
  await see(transcript, "Step 1000.");

  isDown = true;
  await cut();
  heard.length = 0;
  await write(steps(1001, 1010));
  isDown = false;
  await see(transcript, "Step 1010.");
  expect(heard).toEqual(range(1001, 1010).map((number) => `Step ${number}.`));
});

test("of 10,000 changed files and a 5 MB lock file, only what is in view is loaded, while the tests run", async () => {
  const generate = "printf '%05000000d' 0 > a.lock; mkdir made; for n in $(seq -w 9999); do echo made > made/$n; done";
  project.model.script("Generate", [shell(generate)]);
  const { id, page, phase } = await watch("Generate", { repo: project.github.createRepo("acme/slow", SLOW_TESTS) });
  const file = (name: string) => page.getByRole("article", { name });
  let patches = 0;
  page.on("request", (request) => {
    if (request.url().includes("/patches/")) patches++;
  });

  await link(page, /Changes/).click();
  await see(page, "10,000 files changed");
  await see(file("made/0001").getByRole("table"), "made");
  await button(file("a.lock"), /a\.lock/).click();
  await see(file("a.lock"), "Too large to show.", "Download its patch");

  await field(page, "Filter the files").fill("9999");
  await see(file("made/9999").getByRole("table"), "made");
  expect(patches).toBeLessThan(50);
  await see(phase, "Verifying");
  await project.drydock.cancel(id);
});
