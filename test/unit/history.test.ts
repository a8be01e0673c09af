import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { expect, test } from "vitest";
import { cutHistory } from "../../worker/git/history.ts";
import { Mirror } from "../../worker/git/mirror.ts";
import { temporaryFolder } from "../support/folders.ts";
import { createRepo, GIT_ENV } from "../support/git.ts";

test("a large history is cut, and commits from either side of the cut can still be sent whole", async () => {
  const first = randomBytes(10_000);
  const repo = createRepo({ asset: first });
  repo.git("tag", "old");
  const fork = repo.commit({ other: "old work\n" }, { branch: "fork" });
  for (let count = 0; count < 14; count++) repo.commit({ asset: randomBytes(10_000) });
  repo.git("tag", "-a", "new", "-m", "new");
  const known = repo.head();
  const revert = repo.commit({ asset: first });
  repo.git("repack", "-adq");

  const mirror = new Mirror(repo.path);
  expect(await cutHistory(mirror, known)).toEqual([]);
  const cut = await cutHistory(mirror, known, { whole: 100_000, recent: 120_000 });
  expect(cut).toEqual([repo.head(`${known}~10`)]);
  const tags = await mirror.tagsIn(known, cut);
  expect(tags.map(({ name }) => name)).toEqual(["refs/tags/new"]);

  const cwd = temporaryFolder("copy");
  const git = (args: string[], input?: Buffer) => execFileSync("git", args, { cwd, env: GIT_ENV, input }).toString();
  git(["init", "--quiet", "--bare"]);
  writeFileSync(join(cwd, "shallow"), `${cut.join("\n")}\n`);
  const counts = [];
  for (const [commit, scope] of [
    [known, { tags }],
    [revert, { known }],
    [fork, { known }],
  ] as const) {
    git(["index-pack", "--stdin", "--fix-thin"], await buffer(mirror.pack(commit, { ...scope, cut })));
    // This fails if any object is missing.
    git(["rev-list", "--objects", commit]);
    counts.push(Number(git(["rev-list", "--count", commit])));
  }
  expect(counts).toEqual([11, 12, 2]);
});
