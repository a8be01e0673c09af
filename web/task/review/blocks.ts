// A patch is drawn in short blocks, so that only those in view cost anything.
import type { ChangeData, HunkData, ViewType } from "react-diff-view";
import type { Side } from "./comments.ts";

export const LINE_HEIGHT_PX = 20;
const BLOCK_LINES = 40;
const MOST_LINE_LENGTH = 5000;
/** Git puts this many unchanged lines around a change, unless the file ends sooner. */
const CONTEXT_LINES = 3;

/** The lines from `start` to `end` of a run of changes. The rest of the run is there for the highlighter. */
export interface Block {
  run: ChangeData[];
  start: number;
  end: number;
}

/** Unchanged lines that the patch leaves out, by their new numbers. At the file's end, `end` is infinite. */
export interface Gap {
  start: number;
  end: number;
  /** What to add to a new number to get the old one. */
  shift: number;
}

export function lineOn(side: Side, change: ChangeData): number | undefined {
  if (change.type === "normal") return side === "old" ? change.oldLineNumber : change.newLineNumber;
  return (change.type === "delete") === (side === "old") ? change.lineNumber : undefined;
}

/** Puts each added line after the removed line that it replaces, which is how the viewer sets them side by side. */
export function paired(changes: ChangeData[]): ChangeData[] {
  const ordered: ChangeData[] = [];
  let [removed, taken]: [ChangeData[], number] = [[], 0];
  const flush = () => {
    while (taken < removed.length) ordered.push(removed[taken++] as ChangeData);
    [removed, taken] = [[], 0];
  };
  for (const change of changes) {
    if (change.type === "delete") {
      removed.push(change);
      continue;
    }
    if (change.type === "normal") flush();
    else if (taken < removed.length) ordered.push(removed[taken++] as ChangeData);
    ordered.push(change);
  }
  flush();
  return ordered;
}

export function blocksOf(changes: ChangeData[], view: ViewType): Block[] {
  const run = (view === "split" ? paired(changes) : changes).map(clipped);
  const blocks = [];
  for (let start = 0; start < run.length; ) {
    let end = Math.min(start + BLOCK_LINES, run.length);
    if (run[end - 1]?.type === "delete" && run[end]?.type === "insert") end++;
    blocks.push({ run, start, end });
    start = end;
  }
  return blocks;
}

function clipped(change: ChangeData): ChangeData {
  const over = change.content.length - MOST_LINE_LENGTH;
  if (over <= 0) return change;
  return {
    ...change,
    content: `${change.content.slice(0, MOST_LINE_LENGTH)} … [${over} more characters in the patch]`,
  };
}

/** The gap before each hunk, and the one after the last. */
export function gapsAround(hunks: HunkData[]): Gap[] {
  const next = { old: 1, new: 1 };
  const gaps = hunks.map(({ newStart, changes }) => {
    const gap = { start: next.new, end: Math.max(newStart, next.new), shift: next.old - next.new };
    for (const change of changes) {
      for (const side of ["old", "new"] as const) next[side] = (lineOn(side, change) ?? next[side] - 1) + 1;
    }
    return gap;
  });
  const tail = hunks.at(-1)?.changes.slice(-CONTEXT_LINES) ?? [];
  const mayGoOn = tail.length === CONTEXT_LINES && tail.every(({ type }) => type === "normal");
  return [...gaps, { start: next.new, end: mayGoOn ? Number.POSITIVE_INFINITY : next.new, shift: next.old - next.new }];
}

/** A part of a gap, taken from the lines of the whole file. */
export function unchanged(source: string[], { start, end, shift }: Gap): ChangeData[] {
  return source.slice(start - 1, end - 1).map((content, index) => ({
    type: "normal",
    isNormal: true,
    content,
    newLineNumber: start + index,
    oldLineNumber: start + index + shift,
  }));
}

/** The viewer and the highlighter read nothing of a hunk but its lines. */
export function hunkOf(changes: ChangeData[]): HunkData {
  return { content: "", oldStart: 1, newStart: 1, oldLines: 0, newLines: 0, changes };
}
