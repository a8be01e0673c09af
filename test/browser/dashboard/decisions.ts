import { expect, test } from "vitest";
import { shell } from "../../support/model.ts";
import { button, see } from "../browser.ts";
import { project, watch } from "./project.ts";

test("a command is allowed once, and the draft that follows is marked ready", async () => {
  const repo = project.github.createRepo("acme/careful", {
    ".drydock.yml": "test: test ! -e risky\ncommands: {ask: touch}\n",
  });
  project.model.script("Dare it", [shell("touch risky")]);
  const { page, phase } = await watch("Dare it", { repo });
  await see(page, "touch risky");
  await button(page, "Allow").click();
  await see(phase, "Completed");
  expect(repo.pulls).toMatchObject([{ draft: true }]);

  await button(page, "Mark ready").click();
  await expect.poll(() => repo.pulls[0].draft).toBe(false);
});
