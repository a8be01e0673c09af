import fc from "fast-check";
import { visit } from "unist-util-visit";
import { describe, expect, test } from "vitest";
import { sharedUrl } from "../../core/config.ts";
import { isOurs, parseMarkdown, postable, safeMarkdown } from "../../core/github/markdown.ts";
import { commandOf, findRequest } from "../../orchestrator/github/requests/mention.ts";
import { visibleText } from "../../orchestrator/github/requests/visible-text.ts";

describe("a mention", () => {
  test.each([
    ["@agent fix this", "fix this"],
    ["Hey @Agent, fix this", "fix this"],
    ["It crashes.\r\n\r\n@agent: please look", "please look"],
    ["Can you fix this @agent?", "?"],
    ["**@agent** fix `x`", "fix …"],
    ["- @agent is this slow?", "is this slow?"],
    ["> quoted\n\n@agent\nfix this", "fix this"],
    ["`@agent no` but @agent yes", "yes"],
    ["Thanks @agent, now add tests", "now add tests"],
    ["No longer used, @agent remove it", "remove it"],
  ])("%j is a request", (text, words) => expect(findRequest(text, "agent")).toBe(words));

  test.each([
    "`@agent fix this`",
    "```\n@agent fix this\n```",
    "    @agent fix this",
    "> @agent fix this",
    "> quoted\n@agent lazily continued",
    "<blockquote>@agent fix this</blockquote>",
    "Use <code>@agent fix</code>",
    "<!-- @agent fix this -->",
    "![@agent fix this](x.png)",
    "~~@agent fix this~~",
    "mail me@agent.example",
    "https://example.com/@agent",
    "@agent-smith fix this",
    "@agents fix this",
    "npm i @agent/core",
    "Thanks @agent!",
    "I asked @agent yesterday",
    "@agent's change is fine",
    'You can say "@agent fix this" here',
  ])("%j is none", (text) => expect(findRequest(text, "agent")).toBeUndefined());

  test.each([
    ["stop", "stop"],
    ["Please stop now!", "stop"],
    ["stop using var", "work"],
    ["run CI", "run ci"],
    ["retry\nbut use the other API", "work"],
    ["help me with this", "work"],
    ["review the locking", "review"],
    ["review comments need addressing", "work"],
    ["merge main", "update"],
    ["merge these two functions", "work"],
  ])("%j is the command %s", (words, command) => expect(commandOf(words)).toBe(command));
});

describe("text for the model", () => {
  test.each([
    "a <!-- SECRET --> b",
    "<!--\n\nSECRET\n\n-->",
    "<!-- SECRET, never closed",
    "![SECRET](x.png 'SECRET')",
    '<img alt="SECRET" src="x">',
    '[text](https://example.com/SECRET "SECRET")',
    '<div title="SECRET" data-x="SECRET">text</div>',
    "[unused]: https://example.com 'SECRET'",
    "[^unused]: SECRET",
    "| a |\n| - |\n| b | SECRET |",
    "```js SECRET\ncode\n```",
    "<script>SECRET</script><style>SECRET</style>",
    "<template>SECRET</template>",
    "<?SECRET ?>",
  ])("%j shows no secret", (text) => expect(visibleText(text)).not.toContain("SECRET"));

  test("invisible characters go, also where they are written as entities", () => {
    expect(visibleText("a\u200Bb&#8203;c\u{E0041}d\u202Ee\u0000")).toBe("abcde\uFFFD");
  });

  test("what a reader sees is kept", () => {
    const text =
      "Call `snake_case` with a_b * 2:\nthen wait.\n\n```\n<!-- in code -->\n  indented\n```\n\n- [x] done\n\n```suggestion\nnew\n```";
    expect(visibleText(text)).toBe(text);
  });

  test("text that is nested without end does not stop the rest", () => {
    expect(visibleText(`${"> ".repeat(15_000)}end`)).toContain("end");
    expect(visibleText(`${"<b>".repeat(15_000)}end`)).toContain("nested too deeply");
    expect(safeMarkdown(`${">".repeat(10_000)} @reader`, 30_000)).toContain("nested too deeply");
  });
});

describe("text from the model", () => {
  const pieces = [
    "@reader",
    "&#64;reader",
    "\\@reader",
    "fixes #1",
    "**Closes** o/r#2",
    "resolves: https://x.example/o/r/issues/3",
    "[skip ci]",
    "![a](https://x.example/a)",
    "<img src=x>",
    "<!--",
    "```",
    "`",
    "\n",
    "\n\n",
    " ",
    "> ",
    "- ",
    "*",
    "word",
  ];

  test("mentions nobody, closes nothing, loads nothing and hides nothing after it", () => {
    const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 30, size: "max" }).map((parts) => parts.join(""));
    fc.assert(
      fc.property(texts, fc.integer({ min: 40, max: 400 }), (text, limit) => {
        const safe = safeMarkdown(text, limit);
        expect(safe.length).toBeLessThanOrEqual(limit);
        expect(safe).not.toMatch(/\b(fixes|closes|resolves)[*:\\]* (o\/r)?#\d|\[skip ci\]/i);
        const tree = parseMarkdown(`${safe}\n\nAFTER`);
        expect(tree.children.at(-1)).toMatchObject({ type: "paragraph", children: [{ value: "AFTER" }] });
        visit(tree, (node) => {
          expect(["image", "html"]).not.toContain(node.type);
          if (node.type === "text") expect(node.value).not.toMatch(/(?<![a-z\d])@reader/);
        });
      }),
      { seed: 7, numRuns: 200 },
    );
  });

  test("keeps code as it is", () => expect(safeMarkdown("Use `@Override`.", 100)).toBe("Use `@Override`."));

  test("is marked as Drydock's, but a quote of it is not", () => {
    const body = postable("x".repeat(100_000), "key");
    expect([body.length < 65_536, isOurs(body), isOurs("> <!-- drydock:key -->\n\n@agent go on")]).toEqual([
      true,
      true,
      false,
    ]);
  });
});

test.each(["http://localhost:1", "http://127.1", "http://[::1]", "http://0.0.0.0", "http://a.localhost", undefined])(
  "%s is never linked to",
  (publicUrl) => expect(sharedUrl({ publicUrl }, "/tasks/1")).toBeUndefined(),
);
