import { describe, expect, test } from "vitest";
import { has, runProject } from "./project.ts";

describe.concurrent.runIf(has("python3 -m pytest --version"))("pytest", () => {
  const suite = `
import pytest, subprocess, sys
@pytest.fixture
def dirty():
    yield
    raise OSError()
def test_fails(dirty): assert 3 == 4
class TestSum:
    @pytest.mark.parametrize("n", ["1.5", "007"])
    def test_n(self, n): pass
@pytest.mark.skip
def test_later(): pass
def test_nested(): subprocess.run([sys.executable, "-m", "pytest", "inner.py"])
`;

  test("behind make, twice, with a module that cannot load", async () => {
    const run = await runProject(
      {
        Makefile: "test:\n\tPYTHONPATH=src python3 -m pytest more\n\tpython3 -m pytest tests\n",
        "more/test_m.py": "def test_m(): pass",
        "tests/test_a.py": suite,
        "tests/test_b.py": "import nothing",
        "inner.py": "def test_inner(): assert False",
        "pytest.ini": "[pytest]\naddopts = -x",
      },
      "make test",
    );
    expect(run.outcomes, run.log).toEqual({
      "more/test_m.py::test_m": "passed",
      "tests/test_a.py::test_fails": "failed",
      "tests/test_a.py::TestSum::test_n[1.5]": "passed",
      "tests/test_a.py::TestSum::test_n[007]": "passed",
      "tests/test_a.py::test_later": "skipped",
      "tests/test_a.py::test_nested": "passed",
    });
    expect(run.crashed).toEqual(["tests/test_b.py"]);
    expect(run.messages).toContain("assert 3 == 4");
  });

  test("a run that stops at the first failure says so", async () => {
    expect((await runProject({ "test_a.py": suite }, "python3 -m pytest -x")).crashed).toEqual([""]);
  });
});

test.concurrent.runIf(has("go version"))("go test", async () => {
  const source = (name: string, body: string) => `package ${name}\nimport "testing"\n${body}\n`;
  const run = await runProject(
    {
      "go.mod": "module shop\ngo 1.20\n",
      "a/a_test.go": source(
        "a",
        `func TestSum(t *testing.T) { t.Run("one two", func(t *testing.T) { t.Error("\\"3\\" <is> not 4") }) }
         func TestLater(t *testing.T) { t.Skip() }
         func TestFine(t *testing.T) {}`,
      ),
      "b/b_test.go": source("b", "func TestB(t *testing.T) { missing() }"),
      "c/c_test.go": source("c", 'func TestC(t *testing.T) { panic("no") }\nfunc TestD(t *testing.T) {}'),
      "d/d.go": "package d",
      Makefile: "test:\n\tgo test -failfast ./...\n",
    },
    "make test",
  );
  expect(run.outcomes, run.log).toEqual({
    "shop/a › TestSum": "failed",
    "shop/a › TestSum/one_two": "failed",
    "shop/a › TestLater": "skipped",
    "shop/a › TestFine": "passed",
    "shop/c › TestC": "failed",
  });
  expect(run.crashed.sort()).toEqual(["shop/b", "shop/c"]);
  expect(run.exitCode).toBe(2);
  expect(run.log).toContain('"3" <is> not 4\n');
  expect(run.log).toContain("undefined: missing");
  expect(run.log).not.toContain('"Action"');
});

describe.concurrent.runIf(has("cargo --version"))("cargo test", () => {
  const manifest = { "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n' };

  test("unit, integration and documentation tests", async () => {
    const lib = `
/// \`\`\`
/// shop::sum();
/// \`\`\`
pub fn sum() {}
#[test] fn fails() { println!("test fake ... ok"); assert_eq!(3, 4); }
#[test] #[ignore] fn later() {}
#[test] #[should_panic] fn panics() { panic!() }`;
    const files = {
      "src/lib.rs": lib,
      "tests/b.rs": "#[test] fn fine() {}",
      "tests/c.rs": "#[test] fn dies() { std::process::abort() }",
    };
    const run = await runProject({ ...manifest, ...files }, "cargo test -q --offline -- --test-threads=1");
    expect(run.outcomes, run.log).toEqual({
      "shop (src/lib.rs) › fails": "failed",
      "shop (src/lib.rs) › later": "skipped",
      "shop (src/lib.rs) › panics": "passed",
      "b (tests/b.rs) › fine": "passed",
      "shop (doc) › src/lib.rs - sum": "passed",
    });
    expect(run.crashed).toEqual(["c (tests/c.rs)"]);
    expect(run.messages).toContain("left: 3");
  });

  test("code that does not compile", async () => {
    expect((await runProject({ ...manifest, "src/lib.rs": "fn" }, "cargo test --offline")).crashed).toEqual([""]);
  });
});

describe.concurrent("Java", () => {
  const suite = {
    "src/test/java/shop/SumTest.java": `package shop; import org.junit.*;
      public class SumTest {
        @Test public void fine() {}
        @Test public void fails() { Assert.assertEquals(3, 4); }
        @Ignore @Test public void later() {}
      }`,
    "target/surefire-reports/TEST-stale.xml": '<testsuite><testcase classname="Old" name="stale"/></testsuite>',
  };
  const outcomes = {
    "shop.SumTest › fine": "passed",
    "shop.SumTest › fails": "failed",
    "shop.SumTest › later": "skipped",
  };

  test.runIf(has("command -v mvn"))("Maven", async () => {
    const pom = `<project><modelVersion>4.0.0</modelVersion>
      <groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
      <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
      <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies>
    </project>`;
    const run = await runProject({ ...suite, "pom.xml": pom }, "mvn -B test");
    expect(run.outcomes, run.log).toEqual(outcomes);
    expect(run.faults).toEqual([]);
    expect(run.messages).toContain("expected:<3> but was:<4>");
  });

  test.runIf(has("command -v gradle"))("Gradle", async () => {
    const build =
      "plugins { id 'java' }\nrepositories { mavenCentral() }\ndependencies { testImplementation 'junit:junit:4.13.2' }";
    const run = await runProject({ ...suite, "build.gradle": build }, "gradle --no-daemon test");
    expect(run.outcomes, run.log).toEqual(outcomes);
    expect(run.faults).toEqual([]);
  });
});

describe.concurrent("reports that the settings name", () => {
  const named = (text: string) =>
    runProject({ text, "out/stale.txt": "not ok 1" }, "cp text 'out/a b.txt'", ["out/**/*.txt"]);

  test("JUnit", async () => {
    const run = await named(`<?xml version="1.0"?><testsuites><testsuite name="s">
      <testcase classname="c" name="007"/><testcase name="a &amp; b"><error><![CDATA[<boom>]]></error></testcase>
      <testcase classname="c" name="later"><skipped/></testcase></testsuite></testsuites>`);
    expect(run.outcomes).toEqual({ "c › 007": "passed", "s › a & b": "failed", "c › later": "skipped" });
    expect(run.messages).toBe("<boom>");
  });

  test("TAP", async () => {
    const run = await named(
      "TAP version 13\n# Subtest: s\n    not ok 1 - in\n    1..1\nnot ok 1 - s\nok 2 - b # SKIP\nok 3 c\n1..3\n",
    );
    expect(run.outcomes).toEqual({ "s › in": "failed", s: "failed", b: "skipped", c: "passed" });
    expect(run.faults).toEqual([]);
  });

  test.for(['<testsuite><testcase name="a"/>', "<html/>", "1..2\nok 1 a\n", "ok 1 a\nBail out!\n", "hello"])(
    "one that is cut off or is no report is a fault: %j",
    async (text) => expect((await named(text)).crashed).toEqual([""]),
  );
});
