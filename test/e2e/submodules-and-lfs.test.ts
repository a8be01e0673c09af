import { expect, test } from "vitest";
import { createRepo } from "../support/git.ts";
import { shell } from "../support/model.ts";
import { startSuite } from "../support/suite.ts";

const { model, drydock } = await startSuite();
const leftOutPatch = async (id: string) => (await drydock.client.download(id, "left-out")).text();

test.concurrent("an edit inside a submodule is kept apart, and the pointer stays", async () => {
  const library = createRepo({ "lib.txt": "library\n" });
  const gitmodules = `[submodule "vendor"]\n\tpath = vendor\n\turl = ${library.path}\n`;
  const repo = createRepo({ ".gitmodules": gitmodules }, { bare: false });
  repo.git("update-index", "--add", "--cacheinfo", `160000,${library.head()},vendor`);
  repo.git("commit", "-m", "Add the library");

  model.script("in the submodule", [
    shell(`echo ours > ours.txt; cd vendor; echo patched > lib.txt
      git init -q; git add .; git -c user.name=a -c user.email=a@b commit -qm patch`),
  ]);
  const { id, result } = await drydock.run(repo, "in the submodule");

  expect(repo.git("diff", "--name-only", "main", result.commit)).toBe("ours.txt");
  expect(result.leftOut).toEqual(["vendor/lib.txt"]);
  expect(result.proof.warnings).toContain("Not in the result, because inside a submodule: vendor/lib.txt.");
  expect(await leftOutPatch(id)).toContain("+patched\n");
});

test.concurrent("raw content is never committed over an LFS pointer", async () => {
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${"a".repeat(64)}\nsize 12\n`;
  const files = { ".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n", "fixture.bin": pointer };
  const repo = createRepo(files);

  model.script("the fixture", [shell("echo raw > fixture.bin; echo ours > ours.txt")]);
  const { id, result } = await drydock.run(repo, "the fixture");

  expect(repo.files(result.commit)).toEqual({ ...files, "ours.txt": "ours\n" });
  expect(result.leftOut).toEqual(["fixture.bin"]);
  const events = await drydock.events(id);
  const warned = events.findIndex((event) => event.type === "notice" && event.text.includes("LFS is not supported"));
  expect(events.slice(warned).map(({ type }) => type)).toContain("tool_call");
});
