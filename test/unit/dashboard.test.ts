import fc from "fast-check";
import { expect, test } from "vitest";
import { searchQuery, searchWords } from "../../core/tasks/search.ts";
import { splitList } from "../../web/home/composer/split-list.ts";
import { mostAtOnce, spansOf } from "../../web/timeline/spans.ts";

test.each([
  ["plain lines", "one\ntwo"],
  ["a mark, CRLF and blank lines", "\uFEFFone\r\n\r\n  \r\ntwo\r\n"],
  ["dashes", "- one\n- two"],
  ["bullets from a word processor", "•\tone\n•\ttwo"],
  ["aligned numbers", " 9. one\n10) two"],
  ["an indented list", "    * one\n    * two"],
  ["a checklist with a ticked item", "- [ ] one\n- [X] done\n- [ ] two"],
  ["an empty item and a rule", "- one\n-\n---\n- two\n3."],
])("a list of %s is one task a line", (_, text) => {
  expect(splitList(text)).toEqual(["one", "two"]);
});

test("what is indented stays with its item, and the text around a list goes with each", () => {
  expect(splitList("In the API:\n- one\n  - a detail\n- two\nIn the docs:\n- three\nAdd tests.")).toEqual([
    "one\n  - a detail\n\nIn the API:\n\nAdd tests.",
    "two\n\nIn the API:\n\nAdd tests.",
    "three\n\nIn the docs:\n\nAdd tests.",
  ]);
});

test("a line that only begins like a bullet keeps its beginning", () => {
  expect(splitList("--force is ignored\n3.14 is rounded\n*.log is committed")).toEqual([
    "--force is ignored",
    "3.14 is rounded",
    "*.log is committed",
  ]);
});

test("a pasted log stays whole", () => {
  const log = "- a line\n".repeat(50_000);
  expect(splitList(log)).toEqual([log]);
});

test("splitting loses no word", () => {
  const line = fc.tuple(fc.constantFrom("", "- ", "  - ", "1. ", "\t", "# "), fc.stringMatching(/^[a-z]{3,8}$/));
  fc.assert(
    fc.property(fc.array(line), (lines) => {
      const joined = splitList(lines.map((parts) => parts.join("")).join("\n")).join("\n");
      for (const [, word] of lines) expect(joined).toContain(word);
    }),
    { seed: 1 },
  );
});

test("any title is found by itself, with a query that holds nothing but words", () => {
  fc.assert(
    fc.property(fc.string({ unit: "binary", maxLength: 12 }), (title) => {
      const query = searchQuery(title);
      expect(query).toMatch(/^('[\p{L}\p{N}]+':\*( & |$))*$/u);
      for (const [, word] of query.matchAll(/'(.+?)'/g)) expect(searchWords(title, "").split(" ")).toContain(word);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("a lane has a span for each phase, none for the time between runs, and none for a wait that goes on", () => {
  const phases = (["queued", "running", "completed", "queued", "running", "waiting"] as const).map((status, index) => ({
    status,
    at: new Date(index * 10).toISOString(),
  }));
  const spans = spansOf({ phases }, 15, 100);
  expect(spans).toEqual([
    { status: "running", from: 15, to: 20 },
    { status: "queued", from: 30, to: 40 },
    { status: "running", from: 40, to: 50 },
  ]);
  expect(mostAtOnce([...spans, { status: "verifying", from: 20, to: 40 }])).toBe(1);
  expect(mostAtOnce([...spans, { status: "verifying", from: 20, to: 41 }])).toBe(2);
});
