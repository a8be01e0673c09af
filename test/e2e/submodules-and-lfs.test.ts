import { existsSync, readdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { startDrydock } from "../support/drydock.ts";
import { createRepo } from "../support/git.ts";
import { startGitHub } from "../support/github/index.ts";
import { LFS_RULE, lfsPath, pointerTo, readFromLfs, storeInLfs } from "../support/lfs.ts";
import { serve } from "../support/loopback.ts";
import { shell, startModel } from "../support/model.ts";

const [model, github, otherHost] = await Promise.all([startModel(), startGitHub(), startGitHub()]);
const env = {
  DRYDOCK_CONCURRENCY: "4",
  DRYDOCK_GITHUB_WRITE_SECONDS: "0.01",
  DRYDOCK_EGRESS_ALLOW: new URL(otherHost.url).host,
};
const drydock = await startDrydock({ model, github, env });
const strayRequests: unknown[] = [];
const elsewhere = await serve(async (request, response) => {
  strayRequests.push(request.url);
  response.writeHead(404).end();
});
afterAll(async () => {
  await drydock.close();
  await Promise.all([model.close(), github.close(), otherHost.close(), elsewhere.close()]);
});

/** Commits submodules, given as `{path: [url, commit]}`, to the default branch. */
function link(repo, submodules: Record<string, string[]>) {
  const entries = Object.entries(submodules);
  const sections = entries.map(([path, [url]]) => `[submodule "${path}"]\n\tpath = ${path}\n\turl = ${url}\n`);
  repo.commit({ ".gitmodules": sections.join("") });
  repo.git("read-tree", "HEAD");
  for (const [path, [, commit]] of entries)
    repo.git("update-index", "--add", "--cacheinfo", `160000,${commit},${path}`);
  repo.git("update-ref", "HEAD", repo.git("commit-tree", repo.git("write-tree"), "-p", "HEAD", "-m", "Link"));
}

async function run(repo, prompt: string, command: string) {
  model.script(prompt, [shell(command)]);
  return outcome((await drydock.submit(repo, prompt)).id, prompt);
}

/** Has a task stop at the next submodule that needs credentials, and approves that one. */
async function approve(repo, url: string) {
  const task = await drydock.run(repo, "stop at the submodule");
  expect(task).toMatchObject({ errorCode: "submodule_unapproved", error: expect.stringContaining(`${url} could`) });
  await drydock.client.call("decideSubmodule", { query: { repo: task.repo }, body: { url, approved: true } });
}

async function outcome(id: string, prompt: string) {
  const task = await drydock.ended(id);
  expect(task).toMatchObject({ status: "completed", error: null });
  const warnings = (await drydock.events(id)).flatMap((event) => (event.level === "warning" ? event.text : []));
  return { id, ...task.result, warnings: warnings.join("\n"), output: model.toolOutputs(prompt).at(-1).trim() };
}

test.concurrent("a private submodule and the public one in it reach set-up, agent and tests, and edits in them are kept apart", async () => {
  const inner = github.createRepo("acme/inner", LFS_RULE, { private: false });
  inner.commit({ "deep.bin": storeInLfs(inner, "deep\n") });
  const library = github.createRepo("acme/library", { "lib.txt": "one\n", "old.txt": "" });
  link(library, { inner: ["../inner.git", inner.head()] });
  const pinned = library.head();
  const newer = library.commit({ "lib.txt": "two\n", "old.txt": null });
  const app = github.createRepo("acme/app", {
    ".gitignore": "built\n",
    ".drydock.yml":
      "setup: git submodule update --init --recursive && cp vendor/inner/deep.bin built\ntest: grep one vendor/lib.txt",
  });
  link(app, { vendor: ["../library", pinned] });
  await approve(app, library.cloneUrl);

  const first = await run(
    app,
    "in the submodule",
    `cat built vendor/lib.txt; git status --short; git -C vendor rev-parse HEAD
    grep -rlF -e ${github.token} -e ${btoa(`x-access-token:${github.token}`)} /workspace /var/lib/drydock ~
    echo ours > ours.txt; cd vendor; echo patched > lib.txt; git -c user.name=a -c user.email=a@b commit -qam patch`,
  );
  expect(first.output).toBe(`deep\none\n${pinned}`);
  expect(app.git("diff", "--name-only", "main", first.commit)).toBe("ours.txt");
  expect(first).toMatchObject({ leftOut: ["vendor/lib.txt"], proof: { verdict: "passed" } });
  expect(first.warnings).toBe("Not in the result, because inside a submodule: vendor/lib.txt.");
  expect(await (await drydock.client.download(first.id, "left-out")).text()).toContain("+patched\n");

  // Someone moves the submodule on the task's branch, and names URLs that the trusted commit does not have.
  app.git("symbolic-ref", "HEAD", `refs/heads/${first.branch}`);
  link(
    { ...app, commit: (files) => app.commit(files, { branch: first.branch }) },
    {
      vendor: [`${elsewhere.url}/library.git`, newer],
      added: ["../secret", inner.head()],
    },
  );
  app.git("symbolic-ref", "HEAD", "refs/heads/main");
  model.script("after the move", [shell("cat vendor/lib.txt; ls vendor added; git status --short")]);
  await drydock.say(first.id, "after the move");
  const second = await outcome(first.id, "after the move");
  expect(second.output).toBe("two\nadded:\n\nvendor:\ninner\nlib.txt");
  expect(second.warnings).toMatch(/submodule added could not be fetched.*not in the trusted commit/);
  expect(github.requests.filter(({ path }) => path.includes("secret"))).toEqual([]);

  expect(strayRequests).toEqual([]);
});

test.concurrent("on GitHub, LFS files are real, and a change is stored, then uploaded before the push", async () => {
  const repo = github.createRepo(
    "acme/assets",
    {
      ...LFS_RULE,
      ".lfsconfig": `[lfs]\nurl = ${elsewhere.url}/lfs\npushurl = ${elsewhere.url}/lfs\nfetchexclude = *\n`,
      ".drydock.yml": "test: grep -x 'first' a.bin",
    },
    { branch: "master" },
  );
  repo.commit({ "a.bin": storeInLfs(repo, "first\n"), "lost.bin": pointerTo("lost") });
  const mend = github.before(
    "POST /acme/assets.git/info/lfs/objects/batch",
    ({ body }) => body.operation === "upload" && { status: 400 },
    { times: Number.POSITIVE_INFINITY },
  );

  model.script("the fixture", [shell("git status --short; cat a.bin; echo more >> a.bin; echo new > 'b ü.bin'")]);
  const { id, status } = await drydock.run(repo, "the fixture");
  expect([status, [...repo.branches().keys()]]).toEqual(["failed", ["master"]]);

  const [mirror] = readdirSync(join(drydock.dataDir, "mirrors"))
    .map((name) => join(drydock.dataDir, "mirrors", name))
    .filter((path) => existsSync(lfsPath({ path }, pointerTo("first\n").split(/[:\n]/)[3])));
  rmSync(mirror, { recursive: true });
  mend();
  await drydock.retry(id);
  const { output, branch, proof, warnings } = await outcome(id, "the fixture");
  const files = repo.files(branch);
  expect([output, proof.verdict]).toEqual(["first", "passed"]);
  expect([files["a.bin"], files["b ü.bin"]].map((pointer) => readFromLfs(repo, pointer))).toEqual([
    "first\nmore\n",
    "new\n",
  ]);
  expect(files["lost.bin"]).toBe(pointerTo("lost"));
  expect(warnings).toContain("Git LFS could not fetch lost.bin");
  expect(strayRequests).toEqual([]);
});

test.concurrent("a local repository's LFS files follow a checkout, and raw content never replaces a pointer", async () => {
  const library = createRepo({ "lib.txt": "library\n" });
  const repo = createRepo(LFS_RULE, { branch: "équipe/主线" });
  repo.commit({ "a.bin": storeInLfs(repo, "one\n"), "late.bin": pointerTo("late\n") });
  link(repo, { "ven dör": [`../${basename(library.path)}`, library.head()] });
  await approve(repo, library.path);
  const first = await run(repo, "a local change", "cat a.bin ven*/lib.txt; echo changed > a.bin");
  expect(first.output).toBe("one\nlibrary");
  expect(readFromLfs(repo, repo.files(first.branch)["a.bin"])).toBe("changed\n");

  expect(first.warnings).toContain("could not fetch late.bin");

  storeInLfs(repo, "late\n");
  expect(await run(repo, "once it is there", "cat late.bin")).toMatchObject({ output: "late", warnings: "" });

  repo.commit({ "a.bin": storeInLfs(repo, "two\n") });
  const second = await run(
    repo,
    "drop the rule",
    "cat a.bin; git status --short; : > .gitattributes; echo raw > a.bin",
  );
  expect(second).toMatchObject({ output: "two", leftOut: ["a.bin"] });
  expect(repo.files(second.branch)).toMatchObject({ ".gitattributes": "", "a.bin": pointerTo("two\n") });
});

test.concurrent("paths that git cannot store are named, and the rest is kept, a first LFS file too", async () => {
  const repo = createRepo({ piped: "text\n", ".drydock.yml": "test: grep -x big a.bin" });
  const { branch, warnings, proof } = await run(
    repo,
    "odd paths",
    `mkdir .GIT d; touch .GIT/x; rm piped; mkfifo piped d/.gitignore
    echo '*.bin filter=lfs' > .gitattributes; echo big > a.bin`,
  );
  expect(repo.git("diff", "--name-only", "main", branch)).toBe(".gitattributes\na.bin");
  expect([readFromLfs(repo, repo.files(branch)["a.bin"]), proof.verdict]).toEqual(["big\n", "passed"]);
  expect(warnings).toBe("Not in the result, because git cannot store it: .GIT/x, piped.");
});

test.concurrent("another host gets no token, and no submodule leads to a local path or a private address", async () => {
  const open = otherHost.createRepo("them/open", { ...LFS_RULE, "a.bin": pointerTo("a") }, { private: false });
  const repo = github.createRepo("acme/mixed", {});
  link(repo, {
    local: [open.path, open.head()],
    open: [open.cloneUrl, open.head()],
    private: [`${elsewhere.url}/x.git`, open.head()],
  });
  const { output, warnings } = await run(repo, "look around", "ls */*");
  expect(output).toBe("open/a.bin");
  expect(warnings.split("\n")).toEqual([
    expect.stringMatching(/submodule local .* a local path/),
    expect.stringMatching(/open\/a.bin.* only from GitHub/),
    expect.stringMatching(/submodule private .* private or local address/),
  ]);
  expect(otherHost.requests.filter(({ headers, path }) => headers.authorization || path.includes("lfs"))).toEqual([]);
  expect(strayRequests).toEqual([]);
});

test.concurrent("a local repository's checked-out submodule serves, with its unpushed commit", async () => {
  const repo = createRepo({}, { bare: false });
  const library = createRepo({ "lib.txt": "unpushed\n" });
  link(repo, { vendor: [`${elsewhere.url}/library.git`, library.head()] });
  repo.git("clone", "--quiet", library.path, "vendor");
  expect(await run(repo, "read the copy", "cat vendor/lib.txt")).toMatchObject({ output: "unpushed", warnings: "" });
});
