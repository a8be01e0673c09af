import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../support/folders.ts";
import { createRepo, GIT_ENV, type Repo } from "../support/git.ts";
import { shell, type Turn, tool } from "../support/model.ts";
import { startSuite } from "../support/suite.ts";

const { model, drydock } = await startSuite({ DRYDOCK_CONCURRENCY: "4" });

/** Every result is also held against its download: `git apply` must make the very tree that was pushed. */
async function complete(repo: Repo, prompt: string, turns: Turn[]) {
  model.script(prompt, turns);
  const task = await drydock.run(repo, prompt);
  expect(task).toMatchObject({ status: "completed", error: null });
  expect(model.toolOutputs(prompt).join("\n")).not.toContain("[Exit code");
  const { commit, baseCommit } = task.result;
  if (commit) {
    const env = { ...GIT_ENV, GIT_INDEX_FILE: `index-${task.id}` };
    const git = (args: string[], input?: Buffer) =>
      execFileSync("git", args, { cwd: repo.path, env, input, stdio: "pipe" }).toString().trim();
    git(["read-tree", baseCommit]);
    git(["apply", "--cached"], await drydock.diff(task.id));
    expect(git(["write-tree"])).toBe(repo.git("rev-parse", `${task.result.branch}^{tree}`));
    expect(repo.head(`${commit}^`)).toBe(baseCommit);
  }
  return { id: task.id, ...task.result };
}

test.concurrent("binary files, renames, deletions, modes, links and odd paths arrive exactly", async () => {
  const png = Buffer.concat([Buffer.from("\x89PNG\r\n\x1a\n\0", "latin1"), randomBytes(191)]);
  const names = ["main.ts", "old.md", "gone", "run.sh", "becomes-link", "becomes-folder", "folder/file"];
  const repo = createRepo(Object.fromEntries(names.map((name) => [name, `I am ${name}\n`])));
  const odd = ["-rf", ":(glob)*", 'a "b"\\c', "line\nbreak", "tab\there", "ünï 🚢"];
  const { id, commit } = await complete(repo, "exact files", [
    [
      shell(`set -e; echo ${png.toString("base64")} | base64 -d > logo.png
        mkdir docs; mv old.md docs/new.md; echo 'diff --git a/x b/x' >> main.ts; rm gone; chmod +x run.sh
        ln -sf /etc/hostname becomes-link; rm -r becomes-folder folder; mkdir becomes-folder
        echo inside > becomes-folder/file; echo flat > folder; : > empty; echo latin > $'gr\\xfcn'`),
      ...odd.map((path) => tool("write", { path, content: `${path}!\n` })),
    ],
  ]);

  expect(repo.read(commit, "logo.png")).toEqual(png);
  for (const path of odd) expect(repo.read(commit, path).toString()).toBe(`${path}!\n`);
  const tree = repo.git("ls-tree", "-r", "--format=%(objectmode) %(path)", commit).split("\n");
  expect(tree).toEqual(expect.arrayContaining(["100755 run.sh", "120000 becomes-link", '100644 "gr\\374n"']));

  const { items } = await drydock.client.call("listFiles", { params: { id } });
  expect(Object.fromEntries(items.map(({ path, change }) => [path, change]))).toEqual({
    ...Object.fromEntries([...odd, "logo.png", "empty", "gr\uFFFDn"].map((path) => [path, "added"])),
    "docs/new.md": "renamed",
    "main.ts": "modified",
    "run.sh": "modified",
    "becomes-link": "modified",
    "becomes-folder": "deleted",
    "becomes-folder/file": "added",
    "folder/file": "deleted",
    folder: "added",
    gone: "deleted",
  });
  expect(items.filter(({ binary }) => binary).map(({ path }) => path)).toEqual(["logo.png"]);
  const part = async (file: number) => (await drydock.client.download(id, "diff", { file })).text();
  const parts = await Promise.all(items.map(({ index }) => part(index)));
  expect(parts.join("")).toBe((await drydock.diff(id)).toString());
  expect(parts[items.findIndex(({ path }) => path === "main.ts")]).toMatch(
    /^diff --git a\/main.ts b\/main.ts\n.*\n\+diff --git a\/x b\/x\n$/s,
  );
});

test.concurrent("an edit changes no byte outside what it replaces", async () => {
  const files = (value: string) => ({
    "build.bat": Buffer.from(`${"rem\r\n".repeat(4)}set ${value}\r\n${"rem\r\n".repeat(5)}`),
    "latin1.c": Buffer.from(`// gr\xfcn\nset ${value}\n`, "latin1"),
    "no-ending": Buffer.from(`set ${value}\nlast`),
    "two-endings": Buffer.from(`\uFEFFset ${value}\nlast\n\n`),
  });
  const repo = createRepo(files("1"));
  const edits = Object.keys(files("1")).map((path) => tool("edit", { path, old_text: "set 1\n", new_text: "set 2\n" }));
  const { commit } = await complete(repo, "careful edits", [edits]);
  for (const [path, bytes] of Object.entries(files("2"))) expect(repo.read(commit, path)).toEqual(bytes);
});

const prepared = {
  ".drydock.yml": `setup: |
    echo rewritten > lock; echo noise > setup.log; rm doomed; echo setup >> appended; sed -i s/one/ONE/ shared
    mkdir deps; echo dependency > deps/a\n`,
  ".gitignore": "deps/\n",
  lock: "original\n",
  doomed: "deleted by set-up\n",
  appended: "first\n",
  shared: "one\ntwo\nthree\n",
};
const withSetup = createRepo(prepared);

test.concurrent.for([
  ["does nothing", "cat lock"],
  ["undoes set-up", "git checkout -- . && git clean -fdx"],
  ["commits what set-up changed", "git add -A && git commit -m all"],
])("there are no changes when the agent %s", async ([name, command]) => {
  const result = await complete(withSetup, `idle: ${name}`, [shell(command), "Nothing to do."]);
  expect(result).toMatchObject({ commit: null, branch: null, summary: "Nothing to do." });
});

test.concurrent("of files that both touched, only the agent's lines are published, in a follow-up too", async () => {
  const { id, commit, leftOut } = await complete(withSetup, "both touched", [
    shell("echo agent >> appended; sed -i s/two/TWO/ shared; echo more >> setup.log; rm .gitignore"),
  ]);
  const { ".gitignore": _, ...kept } = prepared;
  expect(withSetup.files(commit)).toEqual({ ...kept, appended: "first\nagent\n", shared: "one\nTWO\nthree\n" });
  expect(leftOut).toEqual(["setup.log"]);
  expect(await (await drydock.client.download(id, "left-out")).text()).toContain(" noise\n+more\n");

  model.script("once more", [shell("cat shared; echo again >> appended")]);
  await drydock.say(id, "once more");
  const { result } = await drydock.until(id, "completed");
  expect(model.toolOutputs("once more")).toEqual(["ONE\nTWO\nthree\n"]);
  expect(withSetup.files(result.commit)).toEqual({ ...withSetup.files(commit), appended: "first\nagent\nagain\n" });
});

test.concurrent("a file that was committed against its .gitattributes is no change of the agent's", async () => {
  const repo = createRepo({
    // Git trusts the timestamps of files that are older than its index, as after a long checkout.
    ".drydock.yml": "setup: sleep 1; touch /var/lib/drydock/git/index\n",
    ".gitattributes": "*.bat text eol=crlf\n",
    "old.bat": "rem\r\n",
  });
  expect((await complete(repo, "leave the batch file", [])).commit).toBeNull();

  // Only a tag has this commit, so the sandbox gets to it by a checkout.
  repo.git("tag", "later", repo.commit({ "new.bat": "rem\r\n" }, { branch: "side" }));
  expect((await drydock.run(repo, "leave both", { base: "later" })).result.commit).toBeNull();
});

const plain = { ".gitignore": "*.log\n", "tracked.log": "old\n", kept: "kept\n" };
const plainRepo = createRepo(plain);
const nest = (path: string) =>
  `git init -q ${path} && (cd ${path} && echo in > f && git add f && git -c user.name=a -c user.email=a@b commit -qm f)`;

test.concurrent.for([
  ["deletes .git", "rm -rf .git", {}],
  [
    "wrecks HEAD and the index",
    "git update-index --assume-unchanged tracked.log; echo '*' > .git/info/exclude; echo junk | tee .git/{HEAD,index.lock}",
    {},
  ],
  [
    "nests repositories",
    `${nest("a")} && ${nest("a/b")} && git init -q unborn && echo in > unborn/f && rm kept && ${nest("kept")}`,
    { "a/f": "in\n", "a/b/f": "in\n", "unborn/f": "in\n", kept: undefined, "kept/f": "in\n" },
  ],
  [
    "leaves files that it cannot read",
    "mkdir shut && echo in | tee locked shut/f && chmod 0 locked shut",
    { locked: "in\n", "shut/f": "in\n" },
  ],
] as const)("the result is the working files when the agent %s", async ([name, command, more]) => {
  const work = "echo new | tee tracked.log ignored.log added";
  const { commit } = await complete(plainRepo, `rough: ${name}`, [shell(`${command}; ${work}`)]);
  expect(plainRepo.files(commit)).toEqual({ ...plain, "tracked.log": "new\n", added: "new\n", ...more });
  expect(plainRepo.git("ls-tree", "-r", commit)).not.toContain("160000");
});

test.concurrent("files that come and go under a background process do not spoil the result", async () => {
  const repo = createRepo({ ".drydock.yml": "test: test ! -e junk\n" });
  const churn = 'fs.writeFileSync("n0", ""); for (let n = 0; ; n++) fs.renameSync("n" + n, "n" + (n + 1))';
  const { commit } = await complete(repo, "restless", [
    shell(`touch junk; node -e '${churn}' & until ls | grep -q ^n; do :; done`),
    "Done.",
    shell("pgrep -c -u agent -r R,S,D -f '[r]enameSync' > running; rm junk"),
  ]);
  expect(repo.files(commit).running).toBe("1\n");
});

test.concurrent("a file that the agent ignores in a repair round leaves the result", async () => {
  const files = { ".drydock.yml": "test: test ! -e junk\n" };
  const repo = createRepo(files);
  const { commit, proof } = await complete(repo, "ignore later", [
    shell("touch junk"),
    "Done.",
    shell("echo junk > .gitignore"),
  ]);
  expect(repo.files(commit)).toEqual({ ...files, ".gitignore": "junk\n" });
  expect(proof.verdict).toBe("passed");
});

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
