import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { permittedHosts } from "../../core/environments/hosts.ts";
import { layOver, parseSaved, withHost } from "../../core/environments/saved.ts";
import { parseSettings } from "../../core/environments/settings-file.ts";
import { RepoSettings } from "../../protocol/repo-settings.ts";
import { hostConfiguration } from "../../worker/prepare/host-config.ts";
import { Masker } from "../../worker/sandbox/masking.ts";
import { temporaryFolder } from "../support/folders.ts";

const parse = (text) => parseSettings(".drydock.yml", Buffer.from(text));

test.each([
  ["", {}],
  ["# nothing yet\n", {}],
  ["\uFEFFTest: make\r\nSETUP:\r\n", { test: ["make"] }],
  ["test: true\nsetup: None", { test: ["true"], setup: [] }],
  ["setup:\n  - a\n  - |\n    b\n    c\n", { setup: ["a", "b\nc"] }],
  ["env: {VERSION: 1.10, Debug: no, EMPTY: }", { env: { VERSION: "1.10", Debug: "no", EMPTY: "" } }],
  ["image: python:3.10\npackages: libpq-dev, g++", { image: "python:3.10", packages: ["libpq-dev", "g++"] }],
  ["network:\n  allow: API.example.com", { network: { allow: ["api.example.com"] } }],
  ["setup: &all make\nrefresh: *all", { setup: ["make"], refresh: ["make"] }],
])("reads %j", (text, settings) => expect(parse(text)).toEqual(settings));

test.each([
  ["test: a\ntets: b", "line 2: tets is not a setting"],
  ["test: a\nTEST: b", "line 2: test is given twice"],
  ["setup:\n\t- a", "line 2: Tabs"],
  ["setup:\n  - echo a: b", "line 1: setup must be a command"],
  ["test: ! grep x y", "line 1"],
  ["\ntest: *.sh", "line 2"],
  ["env:\n  A: 1\n  2B: 1", "line 3: env.2B is no variable's name"],
  ["network:\n  allow:\n    - a.example\n    - https://b.example", "line 4: network.allow.1 must be a host's name"],
  ["packages: [--allow-unauthenticated]", "packages.0 must be a package's name"],
  ["image: ../../containers/json", "image must be an image's name"],
  ["setup: a\ntest:\u00A0b\nstart: c", "line 2: a no-break space"],
  ["- make", "the file must be lines of key: value"],
  ["test: a\n---\ntest: b", "line 2"],
  [Buffer.from("test: caf\xe9", "latin1"), "not saved as UTF-8"],
])("refuses %j", (text, message) => expect(() => parse(text)).toThrow(message));

test("any text is either read, or refused with a reason", () => {
  const pieces = [
    "test",
    "env",
    "network",
    "allow",
    ": ",
    "- ",
    "\n",
    "  ",
    "&a ",
    "*a",
    "[",
    "]",
    "{",
    "}",
    "? ",
    "!",
    "|",
  ];
  const property = fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 12 }), (parts) => {
    try {
      parse(parts.join(""));
    } catch (error) {
      expect(error.code).toBe("bad_settings");
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("the shipped JSON Schema matches the settings", async () => {
  // Editors read `1` and `true` as YAML does, and Drydock takes them as text.
  const override = ({ jsonSchema }) => {
    if (jsonSchema.type === "string" && !jsonSchema.pattern) jsonSchema.type = ["string", "number", "boolean"];
    delete jsonSchema.pattern;
  };
  const schema = {
    title: ".drydock.yml",
    ...z.toJSONSchema(RepoSettings, { io: "input", target: "draft-7", override }),
  };
  if (process.env.UPDATE_SCHEMA) writeFileSync("drydock.schema.json", JSON.stringify(schema));
  expect(JSON.parse(readFileSync("drydock.schema.json", "utf8")), "Run with UPDATE_SCHEMA=1").toEqual(schema);
});

test("saved settings replace commands, and add to variables and hosts", () => {
  const file = parse("setup: a\ntest: b\nenv: {A: 1, B: 1}\nnetwork: {allow: [a.example]}");
  expect(layOver(file, parse("test: none\nenv: {B: 2}\nnetwork: {allow: [b.example]}"))).toMatchObject({
    setup: ["a"],
    test: [],
    env: { A: "1", B: "2" },
    network: { allow: ["a.example", "b.example"] },
  });
});

test.each(["", "# kept\n", "# kept\nenv:\n  V: 1.10\nNetwork:\n", "network: {allow: a.example}"])(
  "allowing a host changes nothing else in %j",
  (text) => {
    const before = parseSaved(text);
    const after = withHost(text, "*.b.example");
    const allow = [...(before.network?.allow ?? []), "*.b.example"];
    expect(parseSaved(after)).toEqual({ ...before, network: { allow } });
    expect(after.includes("# kept")).toBe(text.includes("# kept"));
    expect(withHost(after, "*.b.example")).toBe(after);
  },
);

test("a repository's hosts are narrowed to those that the admin permits", () => {
  const networkPermit = ["*.a.example", "one.b.example"];
  const wanted = ["x.a.example", "*.b.example", "c.example"];
  expect(permittedHosts(wanted, { networkPermit })).toEqual(["x.a.example", "one.b.example"]);
});

test("a secret is masked in each spelling, wherever the text is split", () => {
  const secret = 'pä"ss/w0rd+long\nsecond line of it';
  const spelt = [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret), secret.slice(0, 9)];
  const text = `😀 ${spelt.join(" , ")} end`;
  const property = fc.property(fc.array(fc.nat(text.length)), (cuts) => {
    const masker = new Masker([secret]);
    const pieces = [0, ...cuts.sort((a, b) => a - b)].map((at, index, all) => text.slice(at, all[index + 1]));
    const masked = pieces.map((piece) => masker.write(piece)).join("") + masker.end();
    expect(masked).toBe("😀 [secret]\n[secret] , [secret] , [secret] , [secret] end");
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("the worker's mirrors carry over, but none with a password", async () => {
  const home = temporaryFolder("home");
  mkdirSync(join(home, ".m2"));
  writeFileSync(join(home, ".npmrc"), "registry=https://npm.example/\n//npm.example/:_authToken=hidden\n");
  const mirrors = "<mirrors><mirror><url>https://maven.example</url></mirror></mirrors>";
  writeFileSync(join(home, ".m2/settings.xml"), `<settings><servers>hidden</servers>${mirrors}</settings>`);
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    PIP_INDEX_URL: "https://py.example",
    GOPROXY: "https://a:hidden@go.example",
  };

  const { files, mirrorEnv } = await hostConfiguration(env, home);
  expect(mirrorEnv).toEqual({ PIP_INDEX_URL: "https://py.example", UV_DEFAULT_INDEX: "https://py.example" });
  expect(atob(files["/home/agent/.npmrc"])).toBe("registry=https://npm.example/\n");
  expect(atob(files["/home/agent/.m2/settings.xml"])).toBe(`<settings>${mirrors}</settings>\n`);
});
