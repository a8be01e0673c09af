// What is read from a commit, with real git and no sandbox.
import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { NoteText } from "../../protocol/api/knowledge.ts";
import { Mirror } from "../../worker/git/mirror.ts";
import { instructionsCapability } from "../../worker/knowledge/instructions.ts";
import { readLibrary } from "../../worker/knowledge/library.ts";
import { readLocalServers } from "../../worker/knowledge/mcp/local-servers.ts";
import { bestMatches } from "../../worker/knowledge/ranking.ts";
import { skillsCapability } from "../../worker/knowledge/skills.ts";
import { createRepo, type Files } from "../support/git.ts";

function libraryOf(files: Files, links: Record<string, string> = {}) {
  const repo = createRepo(files, { bare: false });
  for (const [path, target] of Object.entries(links)) {
    mkdirSync(dirname(join(repo.path, path)), { recursive: true });
    symlinkSync(target, join(repo.path, path));
  }
  repo.git("add", ".");
  repo.git("commit", "--allow-empty", "-m", "Link");
  return readLibrary(new Mirror(repo.path), repo.head());
}

const skill = (name: string, description = `About ${name}`) =>
  `---\nname: ${name}\ndescription: ${description}\n---\nDo ${name}.\n`;

test("a commit is read only once", async () => {
  const repo = createRepo({ "AGENTS.md": "Once." });
  const mirror = new Mirror(repo.path);
  const first = await readLibrary(mirror, repo.head());
  const spies = [vi.spyOn(mirror, "git"), vi.spyOn(mirror, "bytes")];
  expect(await readLibrary(mirror, repo.head())).toBe(first);
  for (const spy of spies) expect(spy).not.toHaveBeenCalled();
});

test("files work as people save them", async () => {
  const files = {
    "AGENTS.md": "Be kind.\nBe brief.\n",
    ".agents/skills/a/SKILL.md": skill("a"),
    ".mcp.json": '{\n"mcpServers": {"db": {"command": "db"}}\n}\n',
  };
  const clean = await libraryOf(files);
  expect([clean.instructions, clean.skills.usable, clean.servers.usable].map(({ length }) => length)).toEqual([
    1, 1, 1,
  ]);
  for (const save of [
    (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`,
    (text: string) => Buffer.from(`\uFEFF${text}`, "utf16le"),
    (text: string) => `\n${text.trimEnd()}`,
  ]) {
    expect(
      await libraryOf(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, save(text)]))),
    ).toEqual(clean);
  }
});

describe("instructions", () => {
  const textsOf = async (files: Files, links = {}) =>
    (await libraryOf(files, links)).instructions.map(({ folder, files }) => [folder, ...files.map(({ text }) => text)]);

  test("each folder gets its first file that holds anything", async () => {
    const files = {
      "AGENTS.override.md": "override",
      "AGENTS.md": "hidden",
      "a/AGENTS.md": " \n",
      "a/CLAUDE.md": "fallback",
      "b/agents.md": "lower case",
      "b/CLAUDE.md": "hidden",
      "c/.claude/CLAUDE.md": "tucked away",
      "d/NOT-AGENTS.md": "hidden",
      "linked.txt": "linked",
    };
    const found = await textsOf(files, { "e/AGENTS.md": "../linked.txt", "f/AGENTS.md": "/etc/hostname" });
    expect(found.sort()).toEqual([
      ["", "override"],
      ["a/", "fallback"],
      ["b/", "lower case"],
      ["c/", "tucked away"],
      ["e/", "linked"],
    ]);
  });

  test("CLAUDE.md brings what it imports, once, and nothing from code or from outside", async () => {
    const root =
      "See @docs/one.md. Ask me@no.md or @nobody. `@no.md`\n```\n@no.md\n```\n@../no.md @/etc/hostname @~/no.md @logo @docs";
    const files = {
      "CLAUDE.md": root,
      "docs/one.md": "@two\\ 2.md @../CLAUDE.md",
      "docs/two 2.md": "@one.md",
      "no.md": "no",
      logo: "\0",
    };
    expect(await textsOf(files)).toEqual([["", root, files["docs/one.md"], "@one.md"]]);
    expect(await textsOf({ "AGENTS.md": "@no.md", "no.md": "no" })).toEqual([["", "@no.md"]]);
  });

  test("a folder and those above it share 32 KB, and the page is told of each cut", async () => {
    const long = "文".repeat(10_000);
    const { instructions } = await libraryOf({
      "AGENTS.md": long,
      "a/AGENTS.md": long,
      "a/b/AGENTS.md": "文",
      "c/AGENTS.md": "whole",
    });
    const loaded = vi.fn();
    const { files, annotate } = instructionsCapability(instructions, loaded);
    const added = await annotate({ name: "shell", input: { command: "cat a/b/x 'c/y'" } }, () => false);
    expect(added).toContain(`a/AGENTS.md\n${"文".repeat(922)}\n[Cut.`);
    expect([files, ...loaded.mock.calls.flat()].flat().map(({ name, state }) => `${name} ${state}`)).toEqual([
      "AGENTS.md loaded",
      "a/AGENTS.md cut",
      "c/AGENTS.md loaded",
      "a/b/AGENTS.md skipped",
    ]);
  });

  test("a nested file comes whenever a call touches its folder and the model does not have it", async () => {
    const { annotate } = instructionsCapability(
      (await libraryOf({ "web/AGENTS.md": "Use tabs." })).instructions,
      () => {},
    );
    const read = (path: string, context = "") =>
      annotate({ name: "read", input: { path } }, (text) => context.includes(text));
    const added = await read("/workspace/web/a/b.ts");
    expect(added).toContain("Use tabs.");
    expect([await read("web/c.ts", added), await read("website/c.ts"), await read("web")]).toEqual([
      undefined,
      undefined,
      added,
    ]);
  });
});

describe("skills", () => {
  test("are found in each agent's folder and behind links, and those left out are explained", async () => {
    const { skills } = await libraryOf(
      {
        ".agents/skills/one/SKILL.md": skill("one", "Use when: it fits"),
        ".agents/skills/group/two/SKILL.md": "---\ndescription: >\n  Folded\n  text\n---\n",
        ".agents/skills/README.md": "No skill.",
        ".codex/skills/one/SKILL.md": `${skill("one")}Otherwise.`,
        ".codex/skills/bare/SKILL.md": "# No front matter",
        ".codex/skills/manual/SKILL.md": "---\ndescription: Deploy\ndisable-model-invocation: true\n---\n",
        "skills/three/SKILL.md": skill("three"),
        "elsewhere/SKILL.md": skill("four"),
      },
      { ".claude/skills": "../skills", ".agents/skills/four": "../../elsewhere" },
    );
    expect(skills.usable.map(({ name, description }) => `${name}: ${description}`).sort()).toEqual([
      "four: About four",
      "one: Use when: it fits",
      "three: About three",
      "two: Folded text",
    ]);
    expect(skills.skipped.map(({ detail }) => detail)).toEqual([
      expect.stringContaining("does not start with"),
      expect.stringContaining("only for people"),
      ".agents/skills/one/SKILL.md has the same name.",
    ]);
  });

  test("that do not fit the prompt are found by keywords", async () => {
    const usable = Array.from({ length: 100 }, (_, n) => ({
      name: `s${n}`,
      description: `topic${n} ${"x".repeat(500)}`,
      path: "",
      body: "",
    }));
    const { guidance, tools } = skillsCapability({ usable, skipped: [] });
    expect(guidance.length).toBeLessThan(8300);
    expect(guidance).not.toContain("s99");
    await expect(tools[0].run({ name: "topic99" }, {} as never)).rejects.toThrow("- s99:");
  });
});

describe(".mcp.json", () => {
  const serversOf = (text: string) =>
    readLocalServers({ paths: [".mcp.json"], read: async () => new Map([["", text]]) } as never);

  async function argumentsSeen(args: string[]) {
    const { usable } = await serversOf(
      JSON.stringify({ mcpServers: { a: { command: "printf", args: ["%s\\0", ...args] } } }),
    );
    const env = { PATH: process.env.PATH, SET: "a b" };
    return execFileSync("bash", ["-c", usable[0].script], { encoding: "utf8", env }).split("\0").slice(0, -1);
  }

  test("gives a server its arguments as they are, but for variables", async () => {
    const words = fc.sample(fc.string({ unit: fc.constantFrom(..."a '\"$`\\\n*()!é") }), { numRuns: 200, seed: 1 });
    expect(await argumentsSeen(words)).toEqual(words);
    const variable = (inside: string) => `$\{${inside}}`;
    expect(await argumentsSeen(["SET", "UNSET", "SET:-x", "UNSET:-it's $(x)"].map(variable))).toEqual([
      "a b",
      "",
      "a b",
      "it's $(x)",
    ]);
  });

  test.for([
    ['{\n"mcpServers": {]', "on line 2"],
    ["[]", 'must hold "mcpServers"'],
    ["[".repeat(60_000), "nested too deeply"],
    ['{"mcpServers": {"a": {"type": "http", "url": "http://127.0.0.1:1"}}}', "cannot name a remote server"],
    ['{/* note */ "servers": {"a": {"args": []},}}', '"command" is wrong'],
  ])("case %# is skipped with its reason", async ([text, reason]) => {
    expect(await serversOf(text)).toMatchObject({ usable: [], skipped: [{ detail: expect.stringContaining(reason) }] });
  });
});

test("a search ranks rare words first, in any language", () => {
  const items = ["list_issues of the team", "create_issue for the team", "运行测试之前先启动数据库"];
  const search = (query: string) => bestMatches(query, items, (item) => item).map((item) => items.indexOf(item));
  expect([search("Create issues"), search("怎么运行测试"), search("absent")]).toEqual([[1, 0], [2], []]);
});

test("a note holds nothing that its reader cannot see", () => {
  expect(NoteText.parse(" Run\u200B\u{E0041}\u202E it\r\n\n# first\0\uD800 👩‍💻 ")).toBe("Run it # first 👩‍💻");
});
