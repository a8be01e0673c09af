import { diffLines } from "diff";
import { type FilePatch, parsePatch } from "../../../protocol/patch.ts";

/** Neighbouring lines that were all added, all removed or all kept. */
export interface Run {
  sign: "+" | "-" | " ";
  lines: string[];
}

export interface Edit {
  /** Set for a patch, which can name several files. */
  path?: string;
  note?: string;
  runs: Run[];
}

export function replacementEdit(before: string, after: string): Edit {
  // Comparing two long, unrelated texts would hold up the page. Those are shown one after the other.
  const parts = diffLines(before, after, { ignoreNewlineAtEof: true, maxEditLength: 400 }) ?? [
    { value: before, added: false, removed: true },
    { value: after, added: true, removed: false },
  ];
  const runs = parts
    .filter(({ value }) => value)
    .map(
      ({ value, added, removed }): Run => ({
        sign: added ? "+" : removed ? "-" : " ",
        lines: value.replace(/\n$/, "").split("\n"),
      }),
    );
  return { runs };
}

/** Nothing, for a patch that cannot be read. */
export function patchEdits(patch: string): Edit[] | undefined {
  try {
    return parsePatch(patch).map(editOf);
  } catch {
    return undefined;
  }
}

function editOf(file: FilePatch): Edit {
  const { path } = file;
  if (file.kind === "add") return { path, note: "new", ...replacementEdit("", file.content) };
  if (file.kind === "delete") return { path, note: "deleted", runs: [] };

  const runs: Run[] = [];
  for (const [index, { lines }] of file.chunks.entries()) {
    if (index > 0) runs.push({ sign: " ", lines: ["⋯"] });
    for (const { sign, text } of lines) {
      const last = runs.at(-1);
      if (last?.sign === sign) last.lines.push(text);
      else runs.push({ sign, lines: [text] });
    }
  }
  return { path, note: file.moveTo && `moved to ${file.moveTo}`, runs };
}

export function countLines(edits: Edit[], signs: string): number {
  const runs = edits.flatMap((edit) => edit.runs).filter(({ sign }) => signs.includes(sign));
  return runs.reduce((sum, { lines }) => sum + lines.length, 0);
}
