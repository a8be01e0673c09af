import { visit } from "unist-util-visit";
import { expect, test } from "vitest";
import { parseMarkdown } from "../../core/github/markdown.ts";
import { proofMarkdown, warningsMarkdown } from "../../core/github/proof-markdown.ts";
import { briefProof, forEachList, proofWith } from "../../core/tasks/proof.ts";
import { rank, reasonForRank } from "../../core/tasks/ranking.ts";

const NAME = "@octocat fixes #1 ``` </details> ![x](http://example.com/x) <!-- ".padEnd(300, "*");
const LARGEST = proofWith({
  verdict: "failed",
  command: NAME.repeat(10),
  summary: NAME.repeat(10),
  ...forEachList(() => Array(1000).fill({ name: NAME })),
  totals: { ...forEachList(() => 12_345), unchanged: 0 },
  warnings: Array(100).fill(NAME.repeat(3)),
});

test("the largest proof leaves a pull request room for its summaries, and its names stay text", () => {
  const markdown = `${warningsMarkdown(LARGEST)}\n\n${proofMarkdown(LARGEST, "c".repeat(40), "x".repeat(4000))}`;
  expect(markdown.length).toBeLessThan(25_000);
  expect(markdown).toContain("… and 12,341 more");
  expect(markdown).not.toMatch(/fixes #1/);
  visit(parseMarkdown(markdown), (node) => {
    expect(node.type).not.toBe("image");
    if (node.type === "html") expect(node.value).toMatch(/^(<details( open)?><summary>[^<]*<\/summary>|<\/details>)$/);
    if (node.type === "text") expect(node.value).not.toContain("@octocat");
  });
});

test("a brief proof keeps its totals", () => {
  const { fixed, totals } = briefProof(LARGEST);
  expect([fixed.length, totals.fixed]).toEqual([50, 12_345]);
});

test("attempts rank by verdict, warnings, a fixed test and the diff's size, and each step has its reason", () => {
  const fixing = { fixed: [{ name: "a" }], totals: { fixed: 1 } };
  const attempt = (number, verdict, additions, facts = {}) => ({
    number,
    status: "completed",
    result: {
      commit: "c",
      changed: true,
      additions,
      deletions: 0,
      warnings: [],
      proofJson: JSON.stringify({ verdict, ...facts }),
    },
  });
  const bestFirst = [
    attempt(6, "passed", 10, fixing),
    attempt(7, "passed", 10, fixing),
    attempt(5, "passed", 20, fixing),
    attempt(4, "passed", 3),
    attempt(3, "passed", 2, { ...fixing, warnings: ["!"] }),
    attempt(2, "no_worse", 1, fixing),
    { number: 1, status: "failed", result: null },
  ];
  expect(rank(bestFirst.toReversed())).toEqual(bestFirst);
  expect(bestFirst.slice(1).map((worse, index) => reasonForRank(bestFirst[index], worse))).toEqual([
    "It ties with attempt 7, and comes before it.",
    "It changes 10 lines, and attempt 5 changes 20 lines.",
    "It fixed 1 test, and attempt 4 fixed none.",
    "It has 0 warnings, and attempt 3 has 1.",
    "It passed the tests, and attempt 2 is no worse than the base.",
    "It finished, and attempt 1 did not.",
  ]);
});
