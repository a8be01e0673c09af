import { expect, onTestFinished, test } from "vitest";
import { startTracker } from "../../knowledge/remote-server.ts";
import { tool } from "../../support/model.ts";
import { button, field, inspect, see } from "../browser.ts";
import { project, watch } from "./project.ts";

test("a proposed note is edited and accepted on its task's page, and a remote server is added in Settings", async () => {
  const { model, drydock, repo } = project;
  const tracker = await startTracker();
  onTestFinished(tracker.close);
  model.script("Learn the ropes", [tool("propose_note", { text: "Run <b>check.sh</b> first." }), "Learnt."]);
  const { page } = await watch("Learn the ropes");
  const proposed = page.getByRole("region", { name: "Notes for later tasks" });
  await see(proposed, "Run <b>check.sh</b> first.");
  await button(proposed, "Edit").click();
  await field(proposed, "Note").fill("Run check.sh before you finish.");
  await button(proposed, "Save and accept").click();
  await see(proposed, /Accepted by/);

  await page.goto(`${drydock.url}/settings/knowledge`);
  await page.getByRole("region", { name: "Notes" }).getByText("Accepted", { exact: true }).click();
  await see(page, "Run check.sh before you finish.");

  await button(page, "Add server").click();
  await field(page, "Name").fill("tracker");
  await field(page, "Address").fill(tracker.url);
  await button(page, "Connect").click();
  await see(page, "refused the token");
  await field(page, "Token").fill(tracker.token);
  await button(page, "Connect").click();
  await field(page, "export_all").uncheck();
  await field(page, repo.fullName).check();
  await button(page, "Save").click();
  await see(page, "61 of 64 tools", `For ${repo.fullName}`);
  await inspect(page, "knowledge");

  await button(page, "More for tracker").click();
  await page.getByRole("menuitem", { name: "Remove" }).click();
  await button(page.getByRole("dialog"), "Remove").click();
  await see(page, "No remote servers");
  expect((await drydock.client.call("listNotes", {})).items).toMatchObject([{ state: "accepted" }]);
});
