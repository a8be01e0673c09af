export const MAX_LISTED_TASKS = 100;
/** More than this is a log, not a list. */
const MAX_LINES = 1000;

/** A bullet or a number, and the box of a Markdown checklist. */
const MARKER = /^(?:[-*+–—]\s+|[•◦▪‣·]\s*|\(?\d{1,3}[.)]\s+|(?=\[[ x]\]\s))(?:\[([ x])\](?:\s+|$))?/i;
const NOTHING = /^(?:[-*+•_=\s]*|\d{1,3}[.)])$/;

const indentOf = (line: string): number => line.replaceAll("\t", "    ").search(/\S/);

/**
 * The prompts in a pasted list: one for each line, or where there are bullets, for each outermost one. What is
 * indented below a bullet stays with it. Text above bullets goes with each of them. Ticked items are done already.
 */
export function splitList(text: string): string[] {
  const lines = text
    .replace(/^\uFEFF/, "")
    .split(/\r\n?|[\n\u2028\u2029]/)
    .map((line) => line.trimEnd())
    .filter((line) => !NOTHING.test(line.trim()));
  if (lines.length > MAX_LINES) return [text];
  const bullets = lines.filter((line) => MARKER.test(line.trim()));
  if (bullets.length < 2) return lines.map((line) => line.trim().replace(MARKER, ""));

  // One space more is a slip, or the alignment of "9." with "10.".
  const depth = indentOf(bullets[0] ?? "") + 1;
  const items: { lines: string[]; context: string[]; ticked: boolean }[] = [];
  let context: string[] = [];
  for (const line of lines) {
    const [marker, box] = MARKER.exec(line.trim()) ?? [];
    const last = items.at(-1);
    if (last?.context === context && indentOf(line) > depth) last.lines.push(line);
    else if (marker !== undefined)
      items.push({ lines: [line.trim().slice(marker.length)], context, ticked: box === "x" || box === "X" });
    else context = last?.context === context ? [line.trim()] : [...context, line.trim()];
  }

  const closing = items.at(-1)?.context === context ? [] : context;
  return items
    .filter(({ lines, ticked }) => !ticked && lines[0] !== "")
    .map((item) => [item.lines, item.context, closing].flatMap((part) => part.join("\n") || []).join("\n\n"));
}
