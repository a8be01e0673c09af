import { expect, test } from "vitest";
import { detect, MANIFESTS } from "../../worker/prepare/detect/detect.ts";
import { devcontainerSettings } from "../../worker/prepare/devcontainer.ts";
import { splitSetup } from "../../worker/prepare/source-steps.ts";

function found(files) {
  const texts = Object.entries(files).map(([path, text]) => [
    path,
    typeof text === "string" ? text : JSON.stringify(text),
  ]);
  return detect({ paths: Object.keys(files), texts: new Map(texts) });
}
const versions = (files) => found(files).toolchains[0]?.versions ?? "the kit's";

const APP = { scripts: { test: "t" }, devDependencies: { t: "1" } };

test.each([
  [{}, [], "npm install --no-package-lock", "npm test", false],
  [{ "package-lock.json": "" }, [], "npm ci", "npm test", true],
  [{ "pnpm-lock.yaml": "lockfileVersion: '6.0'" }, ["pnpm@8"], "pnpm install --frozen-lockfile", "pnpm test", true],
  [{ "yarn.lock": "" }, ["yarn@1"], "yarn install", "yarn test", true],
  [{ "yarn.lock": "", ".yarnrc.yml": "" }, ["@yarnpkg/cli-dist@4"], "yarn install", "yarn test", true],
  [{ "bun.lock": "" }, ["bun@1"], "bun install --frozen-lockfile", "bun run test", true],
  [
    { "package.json": { ...APP, packageManager: "pnpm@9.1.0+sha512.ab" }, "package-lock.json": "" },
    ["pnpm@9.1.0"],
    "pnpm install --no-frozen-lockfile",
    "pnpm test",
    false,
  ],
])("Node with %j", (files, managers, setup, test, locked) => {
  const tools = managers.map((manager) => `npm install --global ${manager}`);
  expect(found({ "package.json": APP, ...files })).toMatchObject({ tools, setup: [setup], test: [test], locked });
});

test.each(["{", "[]", "null", '{"scripts":3}', '{"scripts":{"test":"echo Error: no test specified"}}'])(
  "a package.json of %s implies nothing",
  (text) => expect(found({ "package.json": text })).toMatchObject({ setup: [], test: [], toolchains: [] }),
);

test("a workspace builds what others depend on, in order, and what its install built", () => {
  const member = (name, ...needs) => ({
    name,
    scripts: { build: "b", test: "t" },
    dependencies: Object.fromEntries(needs.map((need) => [need, "*"])),
  });
  const { refresh, test } = found({
    "package.json": { workspaces: ["./p/*", "!p/old"], scripts: { prepare: "husky", postinstall: "prisma generate" } },
    "p/a b/package.json": member("a", "z"),
    "p/app/package.json": member("app", "a", "old"),
    "p/old/package.json": member("old"),
    "p/z/package.json": member("z"),
  });
  expect(refresh).toEqual(["(cd p/z && npm run build)", "(cd 'p/a b' && npm run build)", "npm run postinstall"]);
  expect(test).toEqual(["(cd p/z && npm test) && (cd 'p/a b' && npm test) && (cd p/app && npm test)"]);
});

const PROJECT =
  "[build-system]\n[project]\noptional-dependencies = {test = [], docs = []}\n[dependency-groups]\ndev = []";

test.each([
  [
    { "pyproject.toml": PROJECT, "uv.lock": "" },
    ["uv sync --frozen --inexact --all-packages --extra test --group dev"],
  ],
  [{ "pyproject.toml": PROJECT }, ["uv pip install --group dev", "uv pip install --editable '.[test]'"]],
  [{ "pyproject.toml": "[tool.poetry.group.test.dependencies]" }, ["poetry install --no-interaction --with test"]],
  [{ "pyproject.toml": "[project]" }, ["uv pip install --requirement pyproject.toml"]],
  [{ "setup.py": 'setup(extras_require={"testing": [], "docs": []})' }, ["uv pip install --editable '.[testing]'"]],
  [
    { "requirements.txt": "", "requirements-dev.txt": "", "requirements-docs.txt": "" },
    ["uv pip install --requirement requirements.txt --requirement requirements-dev.txt"],
  ],
])("Python with %j", (files, install) => {
  const { setup, test } = found({ ...files, "tests/test_a.py": "" });
  expect({ install: setup.slice(0, -1), test }).toEqual({ install, test: ["python -m pytest"] });
});

const python = (range) => ({ "pyproject.toml": `project.requires-python = "${range}"` });

test.each([
  [{ "package.json": { engines: { node: ">=18" } } }, "the kit's"],
  [{ "package.json": { engines: { node: "^18.17 || ^20.3" } } }, ["20"]],
  [{ "package.json": { engines: { node: "20.11.1" } } }, ["20.11.1", "20.11", "20"]],
  [{ "package.json": {}, ".nvmrc": "# ours\r\nv18.20\r\n" }, ["18.20", "18"]],
  [{ "package.json": {}, ".nvmrc": "lts/Iron" }, ["20"]],
  [{ "package.json": {}, ".nvmrc": "lts/*" }, "the kit's"],
  [{ "web/package.json": {}, ".tool-versions": "ruby 3\nnodejs 22" }, ["22"]],
  [{ "setup.py": "", ".python-version": "3.11.4\n3.12" }, ["3.11.4", "3.11"]],
  [python(">=3.9, <3.12, !=3.9.7"), ["3.11"]],
  [python("~=3.10"), ["3.13"]],
  [python("~=3.10.2"), ["3.10"]],
  [python("==3.12.*"), ["3.12"]],
  [python(">=3.14"), ["3.14"]],
  [{ "go.mod": "go 1.15" }, ["latest"]],
  [{ "go.mod": "go 1.23\ntoolchain go1.24.2" }, ["1.24.2", "1.24", "latest"]],
  [{ "Cargo.toml": "", "rust-toolchain.toml": '[toolchain]\nchannel = "1.85"' }, ["1.85", "latest"]],
  [{ "pom.xml": "<maven.compiler.source>1.8</maven.compiler.source>" }, ["17"]],
  [{ "pom.xml": "<java.version>21</java.version>" }, ["21"]],
  [{ "build.gradle.kts": "jvmToolchain(11)" }, ["11", "17"]],
])("the toolchain for %j", (files, expected) => expect(versions(files)).toEqual(expected));

test("finds several ecosystems, but not examples or what lies within a project", () => {
  const { names, test } = found({
    "go.mod": "",
    "plugin/go.mod": "",
    "web/package.json": APP,
    "docs/requirements.txt": "",
    "examples/app/pom.xml": "",
    "crates/core/Cargo.toml": "",
    Makefile: "test:",
  });
  expect(names).toEqual(["npm in web", "Go", "Cargo in crates/core"]);
  expect(test).toEqual([
    "(cd web && npm test)",
    "go test ./...",
    "(cd crates/core && cargo test --workspace --no-fail-fast)",
  ]);
});

test.each([
  ["all: a\ntest: all", ["make test"]],
  ["check test: all", ["make test"]],
  ["test := 1\nunit-test:\n.PHONY: test", []],
])("a Makefile of %j", (Makefile, expected) => expect(found({ Makefile }).test).toEqual(expected));

test("tells manifests from sources", () => {
  const manifests = [
    "a/package.json",
    "yarn.lock",
    "pnpm-lock.yaml",
    "requirements/dev.txt",
    "go.sum",
    "patches/a.patch",
  ];
  const sources = [
    "src/lock.js",
    "src/file-lock.ts",
    "my-package.json",
    "README.md",
    "src/main/java/gradle/Plugin.java",
  ];
  expect([...manifests, ...sources].filter((path) => MANIFESTS.test(path))).toEqual(manifests);
});

test.each([
  [["npm ci --ignore-scripts", "pip install -e '.[test]' -r dev.txt"], []],
  [["# deps\ncd web && yarn\nexport CI=1"], []],
  [["npm ci && npm run build"], ["true && npm run build"]],
  [["python3 -m venv .venv && . .venv/bin/activate", ".venv/bin/pip install -r dev.txt"], []],
  [["yarn build"], ["yarn build"]],
  [["pip install ."], ["pip install ."]],
  [
    ["npm ci | tee log", "echo npm ci"],
    ["npm ci | tee log", "echo npm ci"],
  ],
  [["export V=$(cat version)"], ["export V=$(cat version)"]],
])("of the set-up %j, what may depend on the source is %j", (setup, rest) => {
  expect(splitSetup(setup).rest).toEqual(rest);
});

test("reads each form of a devcontainer.json's commands, and none where it builds its image", () => {
  const config = {
    image: "python:3",
    containerEnv: { A: "1", B: `\${localEnv:HOME}` },
    onCreateCommand: ["echo", "a b"],
    postCreateCommand: { one: `ls \${containerWorkspaceFolder}` },
  };
  const setup = ["(echo 'a b'\n)", "(ls /workspace\n)"];
  expect(devcontainerSettings(JSON.stringify(config))).toEqual({ image: "python:3", env: { A: "1" }, setup });
  expect(devcontainerSettings('{"build": {}, "postCreateCommand": "make"}')).toBeUndefined();
});
