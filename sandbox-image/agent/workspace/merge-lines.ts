/** Lines `start` to `end` of the origin became lines `newStart` to `newEnd`. All count from 0, ends excluded. */
export interface Hunk {
  start: number;
  end: number;
  newStart: number;
  newEnd: number;
}

export interface Side {
  text: string;
  hunks: Hunk[];
}

/** Reads the hunk headers of a diff without context. */
export function parseHunks(diff: string): Hunk[] {
  const range = (line = "", count = "1"): [number, number] => {
    const start = Number(line) - Number(count !== "0");
    return [start, start + Number(count)];
  };
  return Array.from(diff.matchAll(/\n@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/g), (match) => {
    const [start, end] = range(match[1], match[2]);
    const [newStart, newEnd] = range(match[3], match[4]);
    return { start, end, newStart, newEnd };
  });
}

/**
 * A three-way merge in which `winner` takes every line that both sides changed.
 * Git's own merge also calls neighbouring changes a conflict, and so could not part
 * a line that set-up appended from the one that the agent appended after it.
 */
export function mergeLines(origin: string, winner: Side, other: Side): { text: string; clashed: boolean } {
  const edits = ({ text, hunks }: Side) => {
    const lines = splitLines(text);
    return hunks.map(({ start, end, newStart, newEnd }) => ({
      start,
      end,
      text: lines.slice(newStart, newEnd).join(""),
    }));
  };
  const winning = edits(winner);
  const kept = edits(other).filter((edit) => !winning.some(({ start, end }) => start < edit.end && edit.start < end));

  const lines = splitLines(origin);
  const pieces = [];
  let position = 0;
  for (const edit of [...kept, ...winning].sort((a, b) => a.start - b.start || a.end - b.end)) {
    pieces.push(lines.slice(position, edit.start).join(""), edit.text);
    position = edit.end;
  }
  pieces.push(lines.slice(position).join(""));
  // A last line without a line break may no longer be the last.
  const text = pieces
    .filter(Boolean)
    .map((piece, index, all) => (index === all.length - 1 || piece.endsWith("\n") ? piece : `${piece}\n`))
    .join("");
  return { text, clashed: kept.length < other.hunks.length };
}

function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}
