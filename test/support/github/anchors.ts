// Where GitHub lets a line comment go: on a line that the pull request's diff shows.
import { z } from "zod";
import type { Anchor, Pull, Repository } from "./records.ts";

const Side = z.enum(["LEFT", "RIGHT"]);

export const Place = z.object({
  path: z.string(),
  line: z.int(),
  side: Side.default("RIGHT"),
  start_line: z.int().optional(),
  start_side: Side.optional(),
});

/** One line of a hunk, with its number on each side that has it. */
type Row = { text: string; LEFT?: number; RIGHT?: number };

/** The anchor for `place`, or GitHub's words for what is wrong with it. */
export function anchorAt(repo: Repository, pull: Pull, commit: string, place: z.infer<typeof Place>): Anchor | string {
  const { path, line, side, start_line = null, start_side = side } = place;
  const hunks = hunksOf(repo, `refs/heads/${pull.base.ref}...${commit}`, path);
  if (hunks.length === 0) return "path is invalid";
  const hunk = hunks.find((rows) => rows.some((row) => row[side] === line));
  if (!hunk) return "line must be part of the diff";
  const end = hunk.findIndex((row) => row[side] === line);
  if (start_line !== null) {
    const start = hunk.findIndex((row) => row[start_side] === start_line);
    if (start < 0) return "start line must be part of the same hunk as the line.";
    if (start >= end) return "start line must precede the end line.";
  }
  const shown = hunk.slice(0, end + 1).map((row) => row.text);
  const original = { original_line: line, original_start_line: start_line, original_commit_id: commit };
  return { path, line, side, start_line, commit_id: commit, diff_hunk: shown.join("\n"), ...original };
}

function hunksOf(repo: Repository, range: string, path: string): Row[][] {
  // The whole diff, because git sees a rename only when it is shown both names.
  const files = repo.git.git("-c", "core.quotePath=false", "diff", "--find-renames", range).split(/^diff --git /m);
  const file = files.find((text) => text.split("\n", 1)[0]?.endsWith(` b/${path}`)) ?? "";
  return file
    .split(/^(?=@@ )/m)
    .slice(1)
    .map(rowsOf);
}

function rowsOf(hunk: string): Row[] {
  const [header = "", ...lines] = hunk.split("\n");
  const [, firstLeft, firstRight] = /-(\d+)\S* \+(\d+)/.exec(header) ?? [];
  let [left, right] = [Number(firstLeft), Number(firstRight)];
  const rows = lines.map((text) => ({
    text,
    LEFT: /^[ -]/.test(text) ? left++ : undefined,
    RIGHT: /^[ +]/.test(text) ? right++ : undefined,
  }));
  return [{ text: header }, ...rows];
}
