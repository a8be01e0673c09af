// Drydock's own readers of text that others wrote, each with a sound sample from which to make damaged ones.
import { parseSettings } from "../../core/environments/settings-file.ts";
import { safeMarkdown } from "../../core/github/markdown.ts";
import { parseRepository } from "../../core/tasks/repositories.ts";
import { commandOf, findRequest } from "../../orchestrator/github/requests/mention.ts";
import { visibleText } from "../../orchestrator/github/requests/visible-text.ts";
import { parsePointer } from "../../protocol/lfs.ts";
import { detect } from "../../worker/prepare/detect/detect.ts";
import { devcontainerSettings } from "../../worker/prepare/devcontainer.ts";
import { splitSetup } from "../../worker/prepare/source-steps.ts";
import { readAnswer } from "../../worker/run/assignment.ts";
import { addedDependencies, changesVersions } from "../../worker/verify/changes/dependencies.ts";
import { altersTests, holdsCode, rustTests } from "../../worker/verify/changes/test-code.ts";
import { testSettingsIn } from "../../worker/verify/changes/test-settings.ts";
import { readReports } from "../../worker/verify/runners/kit.ts";

type Parser = [name: string, sample: string, parse: (text: string) => unknown];

const MANIFESTS = {
  "package.json": JSON.stringify({
    packageManager: "pnpm@9.1.0",
    engines: { node: ">=20" },
    volta: { node: "20.1.0" },
    workspaces: ["packages/*"],
    scripts: { build: "tsc", test: "vitest run" },
    dependencies: { a: "^1.0.0" },
    devDependencies: { vitest: "4" },
    jest: { testMatch: ["a"] },
  }),
  "pyproject.toml":
    '[project]\nname = "a"\nrequires-python = ">=3.11"\ndependencies = ["b>=1"]\n[project.optional-dependencies]\ntest = ["pytest"]\n[dependency-groups]\ndev = ["c"]\n[tool.poetry.dependencies]\npython = "^3.11"\n[tool.pytest.ini_options]\naddopts = "-q"\n',
  "requirements.txt": "# pinned\na==1.0\nb[c]>=2 ; python_version < '3.12'\n-r other.txt\n",
  "go.mod": "module a\n\ngo 1.22\n\ntoolchain go1.22.1\n\nrequire (\n\tb.example/c v1.0.0 // indirect\n)\n",
  "Cargo.toml": '[package]\nname = "a"\n[dependencies]\nb = { version = "1" }\n[dev-dependencies]\nc = "2"\n',
  "pom.xml":
    "<project><properties><java.version>17</java.version></properties><dependencies><dependency><groupId>a</groupId><artifactId>b</artifactId></dependency></dependencies></project>",
  Makefile: "all test : build\n\tsh run\n",
};

const JUNIT =
  '<?xml version="1.0"?><testsuite name="s" tests="2"><testcase classname="c" file="a.py" name="one"><failure message="no"><![CDATA[at a]]></failure></testcase><testcase name="two"><skipped/></testcase></testsuite>';
const lines = (...values: object[]) => values.map((value) => `${JSON.stringify(value)}\n`).join("");
const REPORTS = {
  named:
    "TAP version 13\n# Subtest: a\n    ok 1 - b # SKIP\n    1..1\nnot ok 1 - a\n  ---\n  error: 'no'\n  ...\n1..1\n",
  pytest: JUNIT,
  go: lines(
    { Action: "output", Package: "p", Test: "T/a", Output: "no\n" },
    { Action: "fail", Package: "p", Test: "T/a" },
  ),
  cargo:
    "     Running unittests src/lib.rs (target/debug/deps/a-1f)\n\nrunning 2 tests\ntest a::b ... FAILED\ntest c ... ok\n\n---- a::b stdout ----\nno\n\ntest result: FAILED. 1 passed; 1 failed\n",
};

const MARKDOWN =
  '# Title\n\n@agent fix [this](http://a.example "t") <b title="x">now</b> <!-- hidden -->\n\n> "quoted" @agent\n\n- `code`\n\n```js\nx\n```\n\n| a |\n| - |\n| Fixes #1 ![b](c) |\n';
const RUST = 'fn a() { "}" } // b\n/* c */\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn b() { assert!(true); }\n}\n';

export const PARSERS: Parser[] = [
  [
    ".drydock.yml",
    "image: a:1\npackages: [b]\nsetup:\n  - &c npm ci\n  - *c\ntest: |\n  npm test\nenv:\n  A: 1\nnetwork:\n  allow: ['*.a.example']\n",
    (text) => parseSettings(".drydock.yml", Buffer.from(text)),
  ],
  [
    "devcontainer.json",
    '{"image": "a:1", "containerEnv": {"A": "b"}, "onCreateCommand": ["a", "b"], "postCreateCommand": {"one": "npm ci"}}',
    devcontainerSettings,
  ],
  [
    "a repository's name",
    "https://git@github.example:8/acme/app.git/",
    (text) => parseRepository(text, "github.example"),
  ],
  ["a set-up command", 'cd "a b" && A=1 npm ci | tee $(pwd)/log; make # all\n', (text) => splitSetup([text])],
  [
    "an LFS pointer",
    `version https://git-lfs.github.com/spec/v1\noid sha256:${"a".repeat(64)}\nsize 12\n`,
    parsePointer,
  ],
  ["a comment", MARKDOWN, (text) => [commandOf(findRequest(text, "agent") ?? text), visibleText(text)]],
  ["the model's answer", MARKDOWN, (text) => safeMarkdown(readAnswer(text).summary, 200)],
  ["test code", RUST, (text) => [holdsCode(text), rustTests(text), altersTests(RUST, text)]],
  ...Object.entries(MANIFESTS).map(
    ([path, sample]): Parser => [
      path,
      sample,
      (text) => [
        detect({ paths: [path, "tests/test_a.py"], texts: new Map([[path, text]]) }),
        addedDependencies(path, sample, text),
        changesVersions(path, text, sample),
        testSettingsIn(path, text),
      ],
    ],
  ),
  ...Object.entries(REPORTS).map(
    ([format, sample]): Parser => [
      `a report (${format})`,
      sample,
      (text) => readReports(["/workspace", format, "report", text, ""].join("\0"), text),
    ],
  ),
];
