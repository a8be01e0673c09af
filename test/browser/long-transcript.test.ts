import { expect, test } from "vitest";
import type { TaskEvent } from "../../protocol/events.ts";
import { button, see } from "./browser.ts";
import { useProject } from "./project.ts";

const { project } = useProject();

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

  await transcript.evaluate((scroller) => scroller.scrollTo(0, 0));
  await see(transcript, "Step 497001.");
  await button(page, "Show earlier steps").click();
  await see(transcript, "Step 496001.");

  await button(page, "Jump to latest").click();
  await see(transcript, "Step 500510.");
});
