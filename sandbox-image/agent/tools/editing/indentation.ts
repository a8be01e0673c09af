import type { PatchLine } from "../../../../protocol/patch.ts";

/** Turns indentation as the model wrote it into the file's, or gives nothing where it cannot. */
type Shift = (indent: string) => string | undefined;

const TAB_WIDTHS = [4, 2, 8];

function indentOf(line: string): string {
  return /^[ \t]*/.exec(line)?.[0] ?? "";
}

/**
 * A model that misquotes the indentation of old lines gets that of its new lines wrong in the same way.
 * This finds the one slip that explains every quoted line, to mend the new ones by. If none does, it gives nothing.
 */
export function indenterFor(lines: PatchLine[], actual: string[]): ((line: string) => string) | undefined {
  const pairs = lines
    .filter(({ sign }) => sign !== "+")
    .map(({ sign, text }, index) => ({ sign, text, quoted: indentOf(text), real: indentOf(actual[index] ?? "") }))
    // A patch's line of context often lacks the space that marks it as one.
    .filter(({ sign, text, quoted, real }) => text.trim() && !(sign === " " && real === ` ${quoted}`));
  const { quoted = "", real = "" } = pairs[0] ?? {};
  const [missing, extra] = [real.slice(0, real.length - quoted.length), quoted.slice(0, quoted.length - real.length)];

  const slips: Shift[] = [
    (indent) => indent,
    (indent) => (real.endsWith(quoted) ? missing + indent : undefined),
    (indent) => (quoted.endsWith(real) && indent.startsWith(extra) ? indent.slice(extra.length) : undefined),
    ...TAB_WIDTHS.flatMap((width): Shift[] => [
      (indent) => indent.replaceAll(" ".repeat(width), "\t"),
      (indent) => indent.replaceAll("\t", " ".repeat(width)),
    ]),
  ];
  const added = lines.filter(({ sign, text }) => sign === "+" && text.trim()).map(({ text }) => indentOf(text));
  const shift = slips.find(
    (slip) => pairs.every((pair) => slip(pair.quoted) === pair.real) && added.every((one) => slip(one) !== undefined),
  );
  return shift && ((line) => (line.trim() ? line.replace(/^[ \t]*/, (indent) => shift(indent) ?? indent) : line));
}
