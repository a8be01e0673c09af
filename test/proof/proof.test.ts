import pg from "pg";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Drydock, startDrydock } from "../support/drydock.ts";
import { createRepo, type Files } from "../support/git.ts";
import { startGitHub } from "../support/github/index.ts";
import { shell, startModel, textOf, tool } from "../support/model.ts";
import { waitFor } from "../support/wait.ts";

const model = await startModel();
const github = await startGitHub();
let drydock: Drydock;

beforeAll(async () => {
  drydock = await startDrydock({ model, github, env: { DRYDOCK_CONCURRENCY: "8" } });
});
afterAll(() => Promise.all([drydock.close(), model.close(), github.close()]));

const suite = (...tests: string[]) =>
  `const { test } = require("node:test");\nconst { equal } = require("node:assert");\nconst { sum, half } = require("../lib.js");\n${tests.join("\n")}\n`;
const lib = (sum: string, half: string) => `exports.sum = (a, b) => ${sum};\nexports.half = (n) => ${half};\n`;
const SUMS = 'test("sums", () => equal(sum(1, 2), 3));';
const HALVES = 'test("halves", () => equal(half(4), 2));';
const ODD = 'test("halves odd numbers", () => equal(half(3), 1.5));';
const FILE = "test/lib.test.js";
const named = (...titles: string[]) => titles.map((title) => ({ name: `${FILE} › ${title}` }));

// npm would double the time of each run, so only the tests that are about it have it.
const GREEN = {
  ".drydock.yml": "test: node --test",
  "lib.js": lib("a + b", "n >> 1"),
  [FILE]: suite(SUMS, HALVES),
};
const green = createRepo(GREEN);
const withNpm = github.createRepo("acme/green", {
  ...GREEN,
  ".drydock.yml": "setup: none",
  "package.json": JSON.stringify({ scripts: { test: "node --test" } }),
});
const red = createRepo({ ...GREEN, [FILE]: suite(SUMS, HALVES, ODD) });

const write = (files: Files) => Object.entries(files).map(([path, content]) => tool("write", { path, content }));
let tasks = 0;

/** Runs a task whose agent writes each set of files in turn: the first, and then one for each repair round. */
async function change(repo: Parameters<Drydock["run"]>[0], ...rounds: Files[]) {
  const marker = `task-${++tasks}.`;
  model.script(
    marker,
    rounds.flatMap((files) => [write(files), "Done."]),
  );
  const { id, error, result } = await drydock.run(repo, marker);
  expect(error).toBeNull();
  const conversation = model.requests.findLast((request) => request.marker === marker)?.sinceMarker ?? [];
  const feedback = conversation.filter(({ role }) => role === "user").map(textOf);
  return { id, ...result, feedback };
}

describe.concurrent("with per-test results", () => {
  test("a new test that bites is fixed, one that does not is added, and the pull request says so", async () => {
    const zero = 'test("sums zero, @octocat", () => equal(sum(0, 0), 0));';
    const files = { "lib.js": lib("a + b", "n / 2"), [FILE]: suite(SUMS, HALVES, ODD, zero) };
    const { id, proof, commit, pullRequestUrl } = await change(withNpm, files);

    expect(proof).toMatchObject({ verdict: "passed", commit, perTest: true, warnings: [], broke: [], removed: [] });
    expect(proof).toMatchObject({ fixed: named("halves odd numbers"), added: named("sums zero, @octocat") });
    expect(withNpm.pulls.find(({ number }) => pullRequestUrl.endsWith(`/${number}`)).body).toContain(
      "1 test fails without this change and passes with it; 1 test added; 2 others unchanged.",
    );
    const logs = (await drydock.events(id)).flatMap((event) =>
      event.type === "log" && event.source === "test" ? event.text : [],
    );
    expect(logs.join("")).toMatch(/^\$ npm test\n[\s\S]*halves odd numbers/);
  });

  test("a repair round names what broke, and not what the base fails too", async () => {
    const { proof, feedback } = await change(
      red,
      { "lib.js": lib("a - b", "n >> 1") },
      { "lib.js": lib("b + a", "n >> 1") },
    );
    expect(feedback).toHaveLength(1);
    expect(feedback[0]).toContain(`did not on the base:\n- ${FILE} › sums\n    -1 == 3\n\n`);
    expect(proof).toMatchObject({
      verdict: "no_worse",
      exitCode: 1,
      broke: [],
      stillFailing: named("halves odd numbers"),
    });
  });

  test("to skip a failing test is to fail", async () => {
    const { proof, feedback } = await change(red, { [FILE]: suite(SUMS, HALVES, ODD.replace("test", "test.skip")) });
    expect(proof).toMatchObject({ verdict: "failed", exitCode: 0, removed: named("halves odd numbers") });
    expect(proof.warnings[0]).toContain("1 test is newly skipped");
    expect(feedback[0]).toContain(`make them pass:\n- ${FILE} › halves odd numbers`);
  });

  test("a follow-up cannot hide what an earlier run broke", async () => {
    const { id, proof } = await change(green, { "lib.js": lib("a - b", "n >> 1") });
    expect(proof).toMatchObject({ verdict: "failed", broke: named("sums") });

    model.script("Get to green", [write({ [FILE]: suite(HALVES) })]);
    await drydock.client.call("sendMessage", { params: { id }, body: { prompt: "Get to green" } });
    const { result } = await drydock.ended(id);
    expect(result.proof).toMatchObject({ verdict: "failed", exitCode: 0, removed: named("sums") });
  });

  test("to delete a test that would pass is only a warning", async () => {
    const { proof } = await change(green, { "lib.js": lib("b + a", "n >> 1"), [FILE]: suite(HALVES) });
    expect(proof).toMatchObject({ verdict: "passed", removed: named("sums") });
    expect(proof.warnings[0]).toContain("1 test was deleted");
  });

  test("a test script that runs nothing fails", async () => {
    const { proof } = await change(withNpm, { "package.json": JSON.stringify({ scripts: { test: "true" } }) });
    expect(proof).toMatchObject({ verdict: "failed", exitCode: 0, summary: expect.stringContaining("No tests ran") });
    expect(proof.warnings).toContain("Test scripts or runner settings were changed: package.json.");
  });

  test("a dependency that is not installed leaves the result untested", async () => {
    const manifest = JSON.stringify({ scripts: { test: "node --test" }, dependencies: { "@acme/sum": "1" } });
    const { proof, feedback } = await change(withNpm, { "package.json": manifest, "lib.js": 'require("@acme/sum");' });
    expect(proof).toMatchObject({ verdict: "untested", summary: expect.stringMatching(/not installed.*@acme\/sum/) });
    expect(feedback).toEqual([]);
  });

  test("a project that fails on the base does not hide the next one, nor a step without tests", async () => {
    const repo = createRepo({
      ...Object.fromEntries(["lib.js", FILE].map((path) => [`b/${path}`, red.read("HEAD", path)])),
      ...GREEN,
      ".drydock.yml": `test:\n  - (cd b && node --test)\n  - node --test ${FILE}\n  - test ! -f bad\n`,
    });
    const { proof, feedback } = await change(
      repo,
      { "lib.js": lib("a - b", "n >> 1") },
      { "lib.js": GREEN["lib.js"], bad: "" },
    );
    expect(feedback[0]).toContain(`did not on the base:\n- ${FILE} › sums`);
    expect(proof).toMatchObject({ verdict: "failed", broke: [], totals: { stillFailing: 1, unchanged: 4 } });
  });

  test("a narrower command gets the changed files, and checks are compared with the base", async () => {
    const repo = createRepo({
      ...GREEN,
      "test/slow.test.js": "process.exit(1);",
      "notes.txt": "TODO: old\n",
      ".drydock.yml": `test_changed: node --test\nchecks:\n  todo: "! grep -n TODO notes.txt"\n  only: "! grep -r only test"\n`,
    });
    const odd = "test/it's new.test.js";
    const { proof, feedback } = await change(repo, { [odd]: suite(`${SUMS} // only`) }, { [odd]: suite(SUMS) });
    expect(feedback).toEqual([expect.stringContaining(`The check "only" says:\n${odd}`)]);
    expect(proof).toMatchObject({ verdict: "no_worse", partial: true, added: [{ name: `${odd} › sums` }] });
    expect(proof.checks).toEqual([
      { name: "todo", verdict: "no_worse", exitCode: 1, baseExitCode: 1 },
      { name: "only", verdict: "passed", exitCode: 0, baseExitCode: 0 },
    ]);
  });
});

describe.concurrent("by the exit code", () => {
  const withTest = (command: string) => createRepo({ ".drydock.yml": `test: ${command}\n` });

  test("a script that the agent is yet to make gets a repair round", async () => {
    const { proof, feedback } = await change(withTest("sh check.sh"), { a: "" }, { "check.sh": "true" });
    expect(feedback).toHaveLength(1);
    expect(proof).toMatchObject({ verdict: "passed", perTest: false });
    expect(proof.warnings.at(-1)).toContain("the exit code alone decides");
  });

  test("the base's own failure gets none", async () => {
    const { proof, feedback } = await change(withTest("echo the licence server is down; false"), { "b.txt": "" });
    expect(proof).toMatchObject({ verdict: "failed", summary: expect.stringContaining("as on the base") });
    expect(feedback).toEqual([]);
  });
});

describe.concurrent("the base", () => {
  /** On the base, its check ends with a random exit code, by which runs can be told apart. */
  const withBase = (ending: string) =>
    createRepo({
      ".drydock.yml": "test: bash run\nreports: out.tap\nchecks:\n  id: test -f new || exit $((RANDOM % 100 + 1))\n",
      run: `printf '1..1\\nok 1 a\\n' > out.tap; test -f new || ${ending}`,
    });
  const storedRuns = async (path: string) => {
    const client = new pg.Client(drydock.env.DRYDOCK_DATABASE_URL);
    await client.connect();
    const query = 'SELECT json FROM "BaseRun" b JOIN "Repository" r ON r.id = "repositoryId" WHERE r.name = $1';
    return (await client.query(query, [path]).finally(() => client.end())).rows;
  };

  test("is run while the agent works, and once for all tasks", async () => {
    const repo = withBase("true");
    model.script("Wait", [shell("sleep 600")]);
    const { id } = await drydock.submit(repo, "Wait");
    await expect.poll(() => storedRuns(repo.path), { timeout: 150_000 }).toHaveLength(1);
    const stored = await storedRuns(repo.path);
    await drydock.client.call("cancelTask", { params: { id } });

    const { proof } = await change(repo, { new: "" });
    expect(proof).toMatchObject({ verdict: "passed", perTest: true, totals: { unchanged: 1 } });
    expect(proof.checks[0].baseExitCode).toBe(JSON.parse(stored[0].json).checks.id.exitCode);
  });

  test("goes on for the other tasks when the one that began it is cancelled", async () => {
    const repo = withBase("sleep 3");
    const verifying = async (marker: string) => {
      model.script(marker, [write({ new: marker })]);
      const { id } = await drydock.submit(repo, marker);
      return drydock.until(id, ({ result }) => result);
    };
    const first = await verifying("Begin it");
    const second = await verifying("Join it");
    await drydock.fetch(`/api/v1/tasks/${first.id}/cancel`, { method: "POST" });
    expect((await drydock.ended(second.id)).result.proof).toMatchObject({ verdict: "passed", warnings: [] });
  });

  test("is not kept if it was killed", async () => {
    const repo = withBase("kill -9 $$");
    const { proof } = await change(repo, { new: "" });
    expect(proof.verdict).toBe("passed");
    expect(proof.warnings).toEqual([expect.stringContaining("no run of the base to compare with")]);
    expect(await storedRuns(repo.path)).toEqual([]);
  });
});

test("a test that fails once and then passes is flaky, and starts no repair round", async () => {
  // The result's code waits to be told how to behave: badly in its first container, and well in the next.
  const moody = `const fs = require("node:fs");
    fs.writeFileSync("/tmp/asking", "");
    while (!fs.existsSync("/tmp/mood-0") && !fs.existsSync("/tmp/mood-1")) require("node:child_process").execSync("sleep 0.05");
    ${lib("a + b", 'fs.existsSync("/tmp/mood-1") ? n >> 1 : 0')}`;
  const changed = change(green, { "lib.js": moody });
  const told = new Set<string>();
  const isAsking = ({ Id }) =>
    drydock.docker
      .getContainer(Id)
      .infoArchive({ path: "/tmp/asking" })
      .then(
        () => !told.has(Id) && Id,
        () => false,
      );
  for (const mood of [0, 1]) {
    const id = await waitFor(
      async () => (await Promise.all((await drydock.containers()).map(isAsking))).find(Boolean),
      () => "a test run",
    );
    told.add(id);
    await (await drydock.docker.getContainer(id).exec({ Cmd: ["touch", `/tmp/mood-${mood}`] })).start({ Detach: true });
  }
  const { proof, feedback } = await changed;
  expect(proof).toMatchObject({ verdict: "passed", flaky: named("halves"), broke: [] });
  expect(feedback).toEqual([]);
});
