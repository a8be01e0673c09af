import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../support/folders.ts";
import { createRepo } from "../support/git.ts";
import { shell } from "../support/model.ts";
import { startSuite } from "../support/suite.ts";

const { model, drydock } = await startSuite({ DRYDOCK_CONCURRENCY: "4" });
model.script("copy the version", [shell("cp version copy")]);

test.concurrent("a local repository gains a branch, and its working tree is neither read nor touched", async () => {
  const repo = createRepo({ version: "committed\n" }, { bare: false });
  repo.git("config", "receive.denyCurrentBranch", "updateInstead");
  writeFileSync(join(repo.path, "version"), "unsaved\n");
  const state = () => ["version", ".git/index", ".git/HEAD"].map((path) => readFileSync(join(repo.path, path)));
  const before = state();

  const { id, result } = await drydock.run(repo, "copy the version");
  expect(repo.files(result.branch)).toEqual({ version: "committed\n", copy: "committed\n" });
  expect(state()).toEqual(before);

  repo.git("checkout", "--quiet", result.branch);
  model.script("one more file", [shell("touch more")]);
  await drydock.say(id, "one more file");
  expect(await drydock.ended(id)).toMatchObject({ status: "failed", error: expect.stringContaining("checked out") });
  expect(repo.git("status", "--porcelain")).toBe("M version");
});

test.concurrent("a shallow clone will do", async () => {
  const origin = createRepo({ version: "1\n" });
  origin.commit({ version: "2\n" });
  const path = temporaryFolder("shallow");
  origin.git("clone", "--depth=1", `file://${origin.path}`, path);
  const { result } = await drydock.run(path, "copy the version");
  expect(origin.git("-C", path, "show", `${result.branch}:copy`)).toBe("2");
});

const versions = createRepo({ version: "tagged\n" }, { branch: "trunk" });
versions.git("tag", "-a", "v1", "-m", "v1");
const middle = versions.commit({ version: "middle\n" });
versions.commit({ version: "released\n" }, { branch: "release/1.x" });
versions.commit({ version: "newest\n" });

test.concurrent.for([
  ["a branch", "release/1.x", "released\n"],
  ["a tag", "v1", "tagged\n"],
  ["a short commit", middle.slice(0, 8), "middle\n"],
])("the base can be %s", async ([, base, copy]) => {
  const { result } = await drydock.run(versions, "copy the version", { base });
  expect(result.baseCommit).toBe(versions.head(base));
  expect(versions.files(result.branch)).toEqual({ version: copy, copy });
});

test("the demo's five tasks end as recorded, with no model", async () => {
  const asked = model.requests.length;
  const { items } = await drydock.client.call("startDemo", {});
  const tasks = await Promise.all(items.map(({ id }) => drydock.ended(id, 170_000)));
  expect(tasks.map(({ status, model, result }) => [status, model, result.branch && result.proof.verdict])).toEqual([
    ...Array(4).fill(["completed", "replay/demo", "passed"]),
    ["completed", "replay/demo", null],
  ]);
  expect(model.requests).toHaveLength(asked);
});
