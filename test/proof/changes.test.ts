import { expect, test } from "vitest";
import { Mirror } from "../../worker/git/mirror.ts";
import { changedFiles, markTestFiles } from "../../worker/verify/changes/changed-files.ts";
import { addedDependencies, notFoundIn } from "../../worker/verify/changes/dependencies.ts";
import { mixCommit } from "../../worker/verify/changes/mix.ts";
import { needsText, survey } from "../../worker/verify/changes/survey.ts";
import { altersTests } from "../../worker/verify/changes/test-code.ts";
import { type Changes, createRepo, type Files } from "../support/git.ts";

async function changed(before: Files, changes: Changes) {
  const repo = createRepo(before);
  const [base, commit] = [repo.head(), repo.commit(changes)];
  const mirror = new Mirror(repo.path);
  return { repo, mirror, base, commit, files: await changedFiles(mirror, base, commit, needsText) };
}

const TEST = 'import { a } from "x";\ntest("a", () => {\n  expect(a).toBe(1);\n});\n';

test.for([
  ["a new test", `${TEST}test("b", () => {\n  if (x) return;\n  b();\n});`, false],
  ["a new import", TEST.replace("{ a }", "{ a, b }"), false],
  ["new indentation and line ends", TEST.replaceAll("\n", "\r\n\t"), false],
  ["a new value", TEST.replace("1", "12"), true],
  ["an assertion made a comment", TEST.replace("expect", "// expect"), true],
  ["an assertion in a block comment", TEST.replace(/ {2}expect.*/, "/*\n$&\n*/"), true],
  ["an early return", TEST.replace("expect", "return;\nexpect"), true],
] as const)("whether tests are altered by %s", ([, after, altered]) => {
  expect(altersTests(TEST, after)).toBe(altered);
});

const npm = (scripts: object, rest = {}) => JSON.stringify({ scripts: { test: "npm run unit", ...scripts }, ...rest });

test.for([
  ["package.json", npm({ unit: "jest" }), npm({ unit: "jest -t a" }), true],
  ["package.json", npm({}), npm({}, { jest: { testMatch: [] } }), true],
  ["package.json", npm({ docs: "a" }), npm({ docs: "b" }, { version: "2" }), false],
  ["Makefile", "all:\n\tcc a\ntest:\n\tpytest\n", "all:\n\tcc a\ntest:\n\t-pytest\n", true],
  ["Makefile", "all:\n\tcc a\ntest:\n\tpytest\n", "all:\n\tcc a b\ntest:\n\tpytest\n", false],
  ["pyproject.toml", "[tool.pytest.ini_options]\n", '[tool.pytest.ini_options]\naddopts = "-k a"\n', true],
  ["pyproject.toml", '[project]\nversion = "1"\n', '[project]\nversion = "2"\n', false],
  ["tests/conftest.py", "", 'collect_ignore = ["test_a.py"]\n', true],
  ["Cargo.toml", "[lib]\n", "[lib]\ndoctest = false\n", true],
  ["pom.xml", "<a/>", "<skipTests>true</skipTests>", true],
  ["build.gradle", "test {\n}", "test {\n  exclude '**'\n}", true],
  ["web/vitest.config.ts", "a", "b", true],
  [".drydock.yml", "test: a", "test: b", true],
  ["ci/check.sh", "a", "b", true],
  ["state.txt", "a", "b", false],
] as const)("whether %s changes test settings, from %j to %j", async ([path, before, after, warns]) => {
  const { files } = await changed({ [path]: before }, { [path]: after });
  expect(survey(files, "grep b state.txt && sh -e ./ci/check.sh").settings).toEqual(warns ? [path] : []);
});

test("a mix takes the tests of one side and the code of the other, also within a Rust file", async () => {
  const rust = (code: string, tests: string) =>
    `fn ${code}() {}\n\n#[cfg(test)]\nmod tests {\n    fn ${tests}() {\n    }\n}\n\nfn last_${code}() {}\n`;
  const before = {
    "a.js": "export old",
    "test/gone.js": "old",
    "checks/é.js": "old",
    "src/lib.rs": rust("old", "old_test"),
  };
  const after = { "a.js": "new", "b_test.go": "new", "checks/é.js": "new", "src/lib.rs": rust("new", "new_test") };
  const { repo, mirror, base, commit, files } = await changed(before, { ...after, "test/gone.js": null });
  await markTestFiles(mirror, files, new Set(["checks/é.js", "a.js"]));

  expect(repo.files(await mixCommit(mirror, { code: base, tests: "after", files }))).toEqual({
    ...after,
    "a.js": "export old",
    "src/lib.rs": expect.stringMatching(/^fn old[^#]*last_old[^#]*#[^#]*new_test[^#]*$/),
  });
  expect(repo.files(await mixCommit(mirror, { code: commit, tests: "before", files }))).toEqual({
    ...before,
    "a.js": "new",
    "src/lib.rs": expect.stringMatching(/^fn new[^#]*last_new[^#]*#[^#]*old_test[^#]*$/),
  });
  expect(survey(files, "")).toMatchObject({
    deletedTests: ["test/gone.js"],
    alteredTests: ["checks/é.js", "src/lib.rs"],
  });
});

test.for([
  ["package.json", '{"dependencies":{"a":"1"}}', '{"dependencies":{"a":"2"},"devDependencies":{"new":"1"}}'],
  ["requirements-dev.txt", "a==1", "-r base.txt\n# note\na==2\nnew[x]>=1\nwin; sys_platform == 'win32'"],
  ["pyproject.toml", '[project]\ndependencies = ["a"]', '[project]\ndependencies = ["a", "new>=1"]'],
  ["Cargo.toml", "[dependencies]", '[dependencies.new]\nversion = "1"'],
  ["go.mod", "module a\ngo 1.22", "module a\ngo 1.22\nrequire (\n\tnew v1.0.0\n)"],
  ["pom.xml", "<artifactId>a</artifactId>", "<artifactId>a</artifactId><artifactId>new</artifactId>"],
] as const)("finds the dependency that %s adds", ([path, before, after]) => {
  expect(addedDependencies(path, before, after).map(({ name }) => name)).toEqual(["new"]);
});

test("a build tool's complaint says which dependency it lacks", () => {
  const wanted = [{ name: "itoa" }, { name: "serde" }];
  expect(notFoundIn("Compiling serde\nerror: no matching package named `itoa` found\n", wanted)).toEqual(["itoa"]);
});
