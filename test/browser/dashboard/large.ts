import { expect, test } from "vitest";
import type { TaskEvent } from "../../../protocol/events.ts";
import { shell } from "../../support/model.ts";
import { button, link, phaseOf, see } from "../browser.ts";
import { project, watch } from "./project.ts";

const SLOW_TESTS = { ".drydock.yml": "test: test ! -e made || sleep 600\n" };

test("a very long transcript is held in part, drawn in part, and never fetched twice", async () => {
  const { browser, drydock, repo } = project;
  const task = await drydock.run(repo, "Talk at length");
  const page = await browser.signIn(drydock);
  await see(page, "Talk at length");

  // No real task writes half a million events in a test's time, so the socket and the history are played.
  const sent: number[] = [];
  await page.route("**/history?*", (route) => {
    const query = new URL(route.request().url()).searchParams;
    const items = Array.from({ length: Number(query.get("limit")) }, (_, index): TaskEvent => {
      const seq = Number(query.get("after")) + index + 1;
      sent.push(seq);
      return { seq, at: task.createdAt, attempt: null, type: "notice", level: "info", text: `Step ${seq}.` };
    });
    return route.fulfill({ json: { items } });
  });
  let announce = (_lastEvent: number) => {};
  await page.routeWebSocket(/live/, (socket) => {
    announce = (lastEvent) => socket.send(JSON.stringify({ ...task, status: "running", lastEvent }));
    announce(500_500);
  });

  await page.goto(`${drydock.url}/tasks/${task.id}`);
  const transcript = page.getByRole("region", { name: "Transcript" });
  await see(transcript, "Step 500500.");
  expect(sent.length).toBeLessThan(5000);
  expect(await transcript.getByText("Step").count()).toBeLessThan(200);

  sent.length = 0;
  announce(500_510);
  await see(transcript, "Step 500510.");
  expect(sent).toEqual(Array.from({ length: 10 }, (_, index) => 500_501 + index));

  await transcript.press("Home");
  await see(transcript, "Step 497001.");
  await button(page, "Show earlier steps").click();
  await see(transcript, "Step 496001.");

  await button(page, "Jump to latest").click();
  await see(transcript, "Step 500510.");
});

test("of a thousand changed files and a 5 MB lock file, only what is in view is loaded, while the tests run", async () => {
  const generate = "printf '%05000000d' 0 > a.lock; mkdir made; for n in $(seq -w 1000); do echo $n > made/$n; done";
  project.model.script("Generate", [shell(generate)]);
  const { id, page } = await watch("Generate", { repo: project.github.createRepo("acme/slow", SLOW_TESTS) });
  let patches = 0;
  page.on("request", (request) => {
    if (request.url().includes("/diff")) patches++;
  });

  await link(page, /Changes/).click();
  await see(page, "1,001 files changed");
  await see(page.getByRole("article", { name: "made/0001" }).getByRole("table"), "0001");
  await button(page, /a\.lock/).click();
  await see(page, "Too large to show.");
  expect(patches).toBeLessThan(50);

  // The first page holds a hundred files.
  await expect
    .poll(async () => {
      await page.getByRole("region", { name: "Changes" }).press("End");
      return page.getByRole("article").last().getAttribute("aria-label");
    })
    .toMatch(/made\/0[1-9]/);
  await see(phaseOf(page), "Verifying");
  await project.drydock.cancel(id);
});

test("older tasks load as the list is scrolled", async () => {
  const { browser, drydock, repo } = project;
  for (let number = 1; number <= 55; number++) await drydock.submit(repo, `Chore ${number}.`, { base: "none" });
  const page = await browser.signIn(drydock);
  await see(page, "Chore 55.");
  await expect
    .poll(async () => {
      await page.keyboard.press("End");
      return page.getByRole("article", { name: "Chore 1." }).count();
    })
    .toBe(1);
});
