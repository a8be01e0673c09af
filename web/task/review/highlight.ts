import { diffWordsWithSpace } from "diff";
import { type ChangeData, type HunkTokens, pickRanges, type RangeTokenNode, tokenize } from "react-diff-view";
import { refractor, type Syntax } from "refractor/core";
import { type Block, hunkOf, lineOn, paired } from "./blocks.ts";
import type { Side } from "./comments.ts";

/** Colouring runs on the page's own thread, so it is skipped where it would be felt. */
const MOST = { characters: 12_000, lineLength: 500, changedWords: 30 };
/** A comment or a string may begin before a block, or end after it. */
const MARGIN_LINES = 20;

/** The viewer expects the list of nodes that refractor gave before it wrapped them in a root. */
const adapter = {
  highlight: (text: string, language: string) => refractor.highlight(text, language).children.map(prefixed),
};

type Node = ReturnType<typeof refractor.highlight>["children"][number];

/** Kinds of token have plain names such as `table` and `comment`, which the page's own styles use too. */
function prefixed<Some extends Node>(node: Some): Some {
  if (node.type !== "element") return node;
  const className = [node.properties.className].flat().map((name) => `code-${name}`);
  return { ...node, properties: { className }, children: node.children.map(prefixed) };
}

/** Syntax colours, and marks on the words that differ within a changed line. */
export function highlight(grammar: Syntax | undefined, { run, start, end }: Block): HunkTokens | undefined {
  const changes = run.slice(Math.max(0, start - MARGIN_LINES), end + MARGIN_LINES);
  const lengths = changes.map(({ content }) => content.length);
  if (lengths.reduce((sum, length) => sum + length, 0) > MOST.characters || Math.max(...lengths) > MOST.lineLength)
    return undefined;

  // The tokenizer makes a row for every line from the first, so the lines are numbered from 1 for it.
  const skipped = (side: Side) => (changes.map((change) => lineOn(side, change)).find(Boolean) ?? 1) - 1;
  const offsets = { old: skipped("old"), new: skipped("new") };
  const lines = paired(changes).map((change) => renumbered(change, offsets));
  const hunks = [hunkOf(lines)];

  if (grammar) refractor.register(grammar);
  const enhancers = [markWords(lines)];
  const tokens = grammar
    ? tokenize(hunks, { highlight: true, refractor: adapter, language: grammar.displayName, enhancers })
    : tokenize(hunks, { enhancers });
  return { old: Array(offsets.old).concat(tokens.old), new: Array(offsets.new).concat(tokens.new) };
}

/** Two lines that have little in common get no marks. */
function markWords(lines: ChangeData[]) {
  const marks: Record<Side, RangeTokenNode[]> = { old: [], new: [] };
  for (const [index, after] of lines.entries()) {
    const before = lines[index - 1];
    if (before?.type !== "delete" || after.type !== "insert") continue;
    const parts = diffWordsWithSpace(before.content, after.content, { maxEditLength: MOST.changedWords }) ?? [];
    const kept = parts.map(({ value, added, removed }) => (added || removed ? "" : value.trim())).join("");
    if (3 * kept.length < Math.min(before.content.trim().length, after.content.trim().length)) continue;

    for (const [side, { lineNumber }] of [
      ["old", before],
      ["new", after],
    ] as const) {
      let start = 0;
      for (const { value, added, removed } of parts.filter((part) => !(side === "old" ? part.added : part.removed))) {
        if (added || removed) marks[side].push({ type: "edit", lineNumber, start, length: value.length });
        start += value.length;
      }
    }
  }
  return pickRanges(marks.old, marks.new);
}

function renumbered(change: ChangeData, offsets: Record<Side, number>): ChangeData {
  if (change.type !== "normal")
    return { ...change, lineNumber: change.lineNumber - offsets[change.type === "delete" ? "old" : "new"] };
  return {
    ...change,
    oldLineNumber: change.oldLineNumber - offsets.old,
    newLineNumber: change.newLineNumber - offsets.new,
  };
}
