import { type ChangeData, type HunkTokens, markEdits, tokenize } from "react-diff-view";
import { refractor } from "refractor";
import jsx from "refractor/jsx";
import toml from "refractor/toml";
import tsx from "refractor/tsx";
import { type Block, hunkOf, lineOn, paired } from "./blocks.ts";

for (const language of [jsx, toml, tsx]) refractor.register(language);

// Most extensions are already a language's name or alias.
refractor.alias({ javascript: ["mjs", "cjs"], typescript: ["mts", "cts"], rust: "rs", c: "h", cpp: ["cc", "hpp"] });

/** Colouring runs on the page's own thread, so it is skipped where it would be felt. */
const MOST = { characters: 12_000, lineLength: 500 };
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
export function highlight(path: string, { run, start, end }: Block): HunkTokens | undefined {
  const changes = run.slice(Math.max(0, start - MARGIN_LINES), end + MARGIN_LINES);
  const lengths = changes.map(({ content }) => content.length);
  if (lengths.reduce((sum, length) => sum + length, 0) > MOST.characters || Math.max(...lengths) > MOST.lineLength)
    return undefined;

  // The tokenizer makes a row for every line from the first, so the lines are numbered from 1 for it.
  const skipped = (side: "old" | "new") => (changes.map((change) => lineOn(side, change)).find(Boolean) ?? 1) - 1;
  const offsets = { old: skipped("old"), new: skipped("new") };
  const hunks = [hunkOf(paired(changes).map((change) => renumbered(change, offsets)))];

  const language = path.replace(/^.*[./]/, "").toLowerCase();
  const enhancers = [markEdits(hunks, { type: "line" })];
  const tokens = refractor.listLanguages().includes(language)
    ? tokenize(hunks, { highlight: true, refractor: adapter, language, enhancers })
    : tokenize(hunks, { enhancers });
  return { old: Array(offsets.old).concat(tokens.old), new: Array(offsets.new).concat(tokens.new) };
}

function renumbered(change: ChangeData, offsets: { old: number; new: number }): ChangeData {
  if (change.type !== "normal")
    return { ...change, lineNumber: change.lineNumber - offsets[change.type === "delete" ? "old" : "new"] };
  return {
    ...change,
    oldLineNumber: change.oldLineNumber - offsets.old,
    newLineNumber: change.newLineNumber - offsets.new,
  };
}
