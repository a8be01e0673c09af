import { expect, test } from "vitest";
import { Clone } from "../../cli/client/clone.ts";
import { addressOf, inferTarget } from "../../cli/client/infer.ts";
import { createRepo } from "../support/git.ts";
import { cloneOf } from "./command.ts";

const repo = createRepo({ "a.txt": "a" });
const commit = "commit --allow-empty -m More";

test.for([
  ["on the default branch", [], "main", []],
  [
    "on a branch that tracks another",
    ["switch -c mine origin/main", commit],
    "main",
    [/1 commit not pushed to origin.main/],
  ],
  [
    "on a branch that was pushed without -u",
    ["switch -c sent origin/main", `${commit}Sent`, "push origin sent"],
    "sent",
    [],
  ],
  ["on a branch that was never pushed", ["switch -c mine", commit], undefined, [/mine is not on origin/, /1 commit/]],
  ["at a pushed commit", ["switch --detach"], repo.head(), []],
  ["at an unpushed commit", ["switch --detach", commit], undefined, [/This commit is not on/, /1 commit/]],
  ["whose remote has another name", ["remote rename origin upstream", "mv a.txt b.txt"], "main", [/2 files/]],
])("a clone %s", async ([, commands, base, leftOut]) => {
  const { path, git } = cloneOf(repo);
  for (const command of commands) git(...command.split(" "));
  expect(await inferTarget(await Clone.around(path, ""))).toEqual({
    repo: repo.path,
    base,
    leftOut: leftOut.map((pattern) => expect.stringMatching(pattern)),
  });
});

test("a clone with no remote is the repository itself", async () => {
  const { path } = createRepo({ "a.txt": "a" }, { bare: false, branch: "trunk" });
  expect(await inferTarget(await Clone.around(path, ""))).toEqual({ repo: path, base: "trunk", leftOut: [] });
});

test.for([
  ["https://user:token@example.com/a/b.git", "https://example.com/a/b.git"],
  ["https://token@example.com/a/b@c", "https://example.com/a/b@c"],
  ["ssh://git:password@example.com:2222/a/b", "ssh://git@example.com:2222/a/b"],
  ["ssh://git@example.com:2222/a/b", "ssh://git@example.com:2222/a/b"],
  ["git@example.com:a/b.git", "git@example.com:a/b.git"],
  ["../other", "/home/other"],
])("the remote %s is sent as %s", ([remote, sent]) => {
  expect(addressOf(remote, "/home/clone")).toBe(sent);
});
