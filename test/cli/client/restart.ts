import { once } from "node:events";
import { expect, test } from "vitest";
import { gate } from "../../support/gate.ts";
import { createRepo } from "../../support/git.ts";
import { cli, drydock, model } from "./stage.ts";

test("logs -f outlives a restart, and prints each event once", async () => {
  const held = gate();
  model.script("Outlive", [held.turn]);
  const { id } = await drydock.submit(createRepo({ "a.txt": "a" }), "Outlive");
  const following = cli(["logs", "-f", id, "--json"]);
  await Promise.all([held.reached(), once(following.stdout, "data")]);
  await drydock.restart();
  held.open();

  const { exitCode, stdout } = await following;
  expect(stdout.split("\n").map((line) => JSON.parse(line))).toEqual(await drydock.events(id));
  expect(exitCode).toBe(0);
});
