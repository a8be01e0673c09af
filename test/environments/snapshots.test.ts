import { describe, expect, test } from "vitest";
import { createRepo } from "../support/git.ts";
import { startHarness } from "./harness.ts";

// Snapshots with no lock file expire at once here.
const { drydock, run, call } = await startHarness({ DRYDOCK_SNAPSHOT_HOURS: "0.0000001", DRYDOCK_CONCURRENCY: "8" });

const LOCKED = {
  "package.json": "{}",
  "package-lock.json": '{"lockfileVersion":3,"packages":{"":{}}}',
  ".gitignore": "out\n",
};
const STAMP = "cat /proc/sys/kernel/random/uuid > ~/stamp";
const withSettings = (settings, files = {}) => createRepo({ ...LOCKED, ".drydock.yml": settings, ...files });

test("eight tasks on a cold repository build one snapshot", async () => {
  const repo = withSettings(`setup: ${STAMP}`);
  const tasks = await Promise.all(Array.from({ length: 8 }, () => run(repo, "cat ~/stamp")));
  expect(tasks[0].output).toMatch(/^[\da-f-]{36}\n$/);
  expect(new Set(tasks.map(({ output }) => output)).size).toBe(1);
  expect(await drydock.images()).toHaveLength(1);
});

describe.concurrent("snapshots", () => {
  test("newer, older and unrelated commits reuse one, and a changed manifest does not", async () => {
    const settings = `setup: ${STAMP}\nrefresh: cp version out`;
    const repo = withSettings(settings, { version: "1", "old.txt": "" });
    const oldest = repo.head();
    repo.commit({ version: "2", "old.txt": null });
    const look = "echo $(git rev-parse HEAD) $(cat out) $(ls *.txt 2> /dev/null) $(git status -s) $(cat ~/stamp)";
    const first = await run(repo, look);
    const stamp = first.output.split(" ").at(-1);
    expect(first.notices).toContain("Building a snapshot, because the repository has none. Found: npm.");

    const newer = repo.commit({ version: "3", "new.txt": "" });
    const second = await run(repo, look);
    expect(second.output).toBe(`${newer} 3 new.txt ${stamp}`);
    expect(second.notices).toContain("Reusing the snapshot");
    expect((await run(repo, look, { base: oldest })).output).toBe(`${oldest} 1 old.txt ${stamp}`);

    repo.git("tag", "--annotate", "--message=Release", "v4", repo.commit({ version: "4" }, { branch: "release" }));
    const onBranch = await run(repo, "echo $(git branch --show-current) $(git describe) $(cat ~/stamp)", {
      base: "release",
    });
    expect(onBranch.output).toBe(`release v4 ${stamp}`);

    const unrelated = repo.git("commit-tree", `${oldest}^{tree}`, "-m", "Start over");
    repo.git("update-ref", "refs/heads/main", unrelated);
    expect((await run(repo, look)).output).toBe(`${unrelated} 1 old.txt ${stamp}`);

    const changed = repo.commit({ "package.json": '{"name":"other"}' });
    const third = await run(repo, look);
    expect(third.notices).toContain("because package.json changed");
    expect(third.output).toContain(changed);
    expect(third.output).not.toContain(stamp);
  });

  test("what setup builds from the source is never stale", async () => {
    const settings = "setup: mkdir -p out && cp src/* out\ntest: grep -q good out/a";
    const repo = withSettings(settings, { "src/a": "good", "docs/a": "" });
    expect((await run(repo, "echo bad > src/a")).verdict).toBe("failed");

    repo.commit({ "docs/a": "setup does not read this" });
    expect((await run(repo)).notices).toContain("Reusing the snapshot");
    repo.commit({ "src/b": "new" });
    const task = await run(repo, "cat out/b");
    expect(task.notices).toContain("because src/b changed, which setup uses");
    expect(task.output).toBe("new");
  });

  test("a setup that cannot run twice is the environment's fault, and not the agent's", async () => {
    const repo = withSettings("setup: mkdir out && cp a out\ntest: grep -q good out/a", { a: "good" });
    const { result } = await run(repo, "echo still good > a");
    expect(result.proof.verdict).toBe("untested");
    expect(result.proof.warnings.join()).toContain("Set refresh");
  });

  test("with a refresh of its own, only a script that setup ran needs a new one", async () => {
    const files = { "install.sh": "cp a out", a: "1" };
    const repo = withSettings("setup: sh install.sh\nrefresh: cp a out", files);
    await run(repo);
    repo.commit({ a: "2" });
    expect(await run(repo, "cat out")).toMatchObject({ output: "2", notices: expect.stringContaining("Reusing") });
    repo.commit({ "install.sh": "true" });
    expect((await run(repo)).notices).toContain("because install.sh changed");
  });

  test("one with no lock file expires, and a failed build does not replace it", async () => {
    const repo = createRepo({ ".drydock.yml": `setup: test -z "$(git tag)" && ${STAMP}` });
    const first = await run(repo, "cat ~/stamp");
    const second = await run(repo, "cat ~/stamp");
    expect(second.notices).toContain("there is no lock file");
    expect(second.output).not.toBe(first.output);

    repo.git("tag", "breaks-setup", repo.commit({}));
    const third = await run(repo, "cat ~/stamp");
    expect(third.notices).toContain("The build failed, so the last snapshot serves.");
    expect(third.output).toBe(second.output);
  });

  test("exports reach the agent and the tests, and a failure within a pipe fails set-up", async () => {
    const check = 'test "$MODE $LEVEL" = "ci 1.10" && tool';
    const settings = `setup: export MODE=ci PATH=$PATH:$PWD/bin\nenv:\n  LEVEL: 1.10\ntest: ${check}`;
    const repo = withSettings(settings, { "bin/tool": "#!/bin/sh\necho found" });
    expect(await run(repo, `${check} | tee new`)).toMatchObject({ output: "found\n", verdict: "passed" });

    await call("saveSettings", repo, { body: { settings: "setup: echo about to fail; (exit 7) | cat" } });
    const { status, error, notices } = await run(repo);
    expect(notices).toContain("because the set-up commands or settings changed");
    expect(status).toBe("failed");
    expect(error).toMatch(/setup command failed with exit code 7.*about to fail/s);
  });

  test("start gives each sandbox its services", async () => {
    const server = "require('http').createServer((_, r) => r.end('up')).listen(8080)";
    const start = `node -e "${server}" & until curl -s localhost:8080; do sleep 0.1; done`;
    const repo = createRepo({ ".drydock.yml": `start: |\n  ${start}\ntest: curl -s 127.0.0.1:8080` });
    expect(await run(repo, "curl -s localhost:8080 | tee new")).toMatchObject({ output: "up", verdict: "passed" });
  });
});

test("snapshots outlive a restart, and one that was pruned is built again", async () => {
  const repo = withSettings(`setup: ${STAMP}`);
  const before = new Set((await drydock.images()).map(({ Id }) => Id));
  const { output } = await run(repo, "cat ~/stamp");
  await drydock.restart();
  expect((await run(repo, "cat ~/stamp")).output).toBe(output);

  const { Id } = (await drydock.images()).find(({ Id }) => !before.has(Id));
  await drydock.docker.getImage(Id).remove();
  expect(await run(repo)).toMatchObject({ status: "completed", notices: expect.stringContaining("was removed") });
});
