import { type HunkData, type HunkTokens, markEdits, tokenize } from "react-diff-view";
import { refractor } from "refractor";
import jsx from "refractor/jsx";
import toml from "refractor/toml";
import tsx from "refractor/tsx";

for (const language of [jsx, toml, tsx]) refractor.register(language);

// Most extensions are already a language's name or alias.
refractor.alias({ javascript: ["mjs", "cjs"], typescript: ["mts", "cts"], rust: "rs", c: "h", cpp: ["cc", "hpp"] });

/** Colouring runs on the page's own thread, so it is skipped where it would be felt. */
const MOST = { characters: 60_000, lineLength: 1000, lineNumber: 20_000 };

/** The viewer expects the list of nodes that refractor gave before it wrapped them in a root. */
const adapter = { highlight: (text: string, language: string) => refractor.highlight(text, language).children };

/** Syntax colours, and marks on the words that differ within a changed line. */
export function highlight(path: string, hunks: HunkData[]): HunkTokens | null {
  const lengths = hunks.flatMap((hunk) => hunk.changes.map(({ content }) => content.length));
  const heavy =
    lengths.reduce((sum, length) => sum + length, 0) > MOST.characters ||
    lengths.some((length) => length > MOST.lineLength) ||
    hunks.some(({ newStart }) => newStart > MOST.lineNumber);
  if (heavy) return null;

  const language = path.replace(/^.*[./]/, "").toLowerCase();
  const enhancers = [markEdits(hunks)];
  return refractor.listLanguages().includes(language)
    ? tokenize(hunks, { highlight: true, refractor: adapter, language, enhancers })
    : tokenize(hunks, { enhancers });
}
