import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { execa } from "execa";
import { beforeAll, describe, expect, test } from "vitest";
import { temporaryFolder } from "../support/folders.ts";
import { runProject } from "./project.ts";

const installed = temporaryFolder("runners");
beforeAll(async () => {
  writeFileSync(join(installed, "package.json"), "{}");
  await execa("npm", ["install", "--ignore-scripts", "--no-audit", "--prefer-offline", "jest@29", "mocha@11"], {
    cwd: installed,
  });
});

const SUITE = `
describe("sum", () => {
  it("007", () => {});
  it("twice", () => {});
  it("twice", () => { throw new Error("3 is not 4"); });
  it.skip("later", () => {});
  describe("deep", () => { it("<b>é</b>\\nnext", () => {}); });
});`;

const OUTCOMES = {
  "test/a.test.js › sum › 007": "passed",
  "test/a.test.js › sum › twice": "passed",
  "test/a.test.js › sum › twice (2)": "failed",
  "test/a.test.js › sum › later": "skipped",
  "test/a.test.js › sum › deep › <b>é</b> next": "passed",
};

const NODE_TEST = 'const { describe, it, test, before } = require("node:test");';

function behindNpm(script: string, files: Record<string, string>) {
  const modules = script.includes("vitest") ? resolve("node_modules") : join(installed, "node_modules");
  const manifest = JSON.stringify({ scripts: { test: script } });
  return runProject({ ...files, "package.json": manifest }, `PATH=${modules}/.bin:$PATH npm test`);
}

describe.concurrent("per-test results with no settings", () => {
  test.for([
    "node --test",
    "node --test --test-reporter=dot",
    "node test/a.test.js",
    "NODE_OPTIONS=--no-warnings jest --bail",
    "vitest run --globals --no-cache --bail 1",
    "mocha --bail",
    "mocha --parallel --no-warnings",
  ])("%s", async (script) => {
    const run = await behindNpm(script, { "test/a.test.js": (script.startsWith("node") ? NODE_TEST : "") + SUITE });
    expect(run.outcomes, run.log).toEqual(OUTCOMES);
    expect(run).toMatchObject({ exitCode: 1, faults: [] });
    expect(run.messages).toContain("3 is not 4");
    expect(run.log).toContain(script.includes("dot") ? ".X" : "3 is not 4");
    expect(run.log).not.toMatch(/"outcome"|assertionResults/);
  });

  test.for([
    ["node --test", `${NODE_TEST} throw new Error("no load");`],
    ["node --test", `${NODE_TEST} test("a", () => process.exit(3));`],
    ["jest", 'require("./nothing");'],
    ["vitest run --globals --no-cache", 'beforeAll(() => { throw new Error("no db"); }); it("a", () => {});'],
    ["mocha", 'describe("db", () => { before(() => { throw new Error("no db"); }); it("a", () => {}); });'],
  ])("%s reports a failure outside the tests: %s", async ([script = "", code = ""]) => {
    const run = await behindNpm(script, { "test/b.test.js": code });
    expect(run.crashed, run.log).toEqual(["test/b.test.js"]);
    expect(Object.values(run.outcomes)).not.toContain("passed");
  });

  test("a runner that is told to exit with 0 halfway has not finished", async () => {
    const run = await behindNpm("mocha", { "test/b.js": 'it("a", () => {}); it("b", () => process.reallyExit(0));' });
    expect(run).toMatchObject({ exitCode: 0, crashed: [""] });
  });

  test("a runner that a test starts is not counted", async () => {
    const outer = `test("outer", () => {
      require("child_process").spawnSync("node", ["--test", "inner.js"], { env: { ...process.env, NODE_TEST_CONTEXT: undefined } });
    });`;
    const inner = 'test("inner", () => { throw new Error(); });';
    const run = await behindNpm("node --test", { "test/a.js": NODE_TEST + outer, "inner.js": NODE_TEST + inner });
    expect(run.outcomes).toEqual({ "test/a.js › outer": "passed" });
  });

  test("a plain script has no per-test results", async () => {
    expect(await behindNpm("node check.js", { "check.js": "" })).toMatchObject({ exitCode: 0, perTest: false });
  });
});
