import type { Row } from "../../core/database/client.ts";
import type { Mirror } from "../git/mirror.ts";

export type FileRow = Omit<Row.ChangedFile, "resultId">;

export interface Diff {
  patch: Buffer;
  files: FileRow[];
}

const CHANGES: Record<string, Row.Change> = { A: "added", D: "deleted", R: "renamed" };
const SECTION = "\ndiff --git ";

/** Computes a result's patch once, and notes where each file's part of it lies. */
export async function diffCommits(mirror: Mirror, base: string, commit: string, maxBytes: number): Promise<Diff> {
  const args = ["diff-tree", "-r", "-z", "--find-renames", "--raw", "--numstat", "--patch", "--binary", base, commit];
  const output = await mirror.bytes(args, { maxBytes });
  // The two listings come first, each field ended by a NUL. One more NUL parts them from the patch.
  const listingsEnd = output.indexOf("\0\0");
  if (listingsEnd < 0) return { patch: Buffer.alloc(0), files: [] };
  const fields = output.toString("utf8", 0, listingsEnd).split("\0").reverse();
  const patch = output.subarray(listingsEnd + 2);
  const next = (): string => fields.pop() ?? "";

  const listed = [];
  while (fields.at(-1)?.startsWith(":")) {
    const status = next().split(" ")[4]?.[0] ?? "M";
    listed.push({ status, oldPath: status === "R" ? next() : null, path: next() });
  }

  let end = 0;
  const files = listed.map(({ status, oldPath, path }, index): FileRow => {
    const [additions = "-", deletions = "-"] = next().split("\t");
    if (oldPath !== null) fields.length -= 2;
    const patchOffset = end;
    // A file that became a link, or the reverse, has two sections.
    for (let sections = status === "T" ? 2 : 1; sections > 0; sections--)
      end = patch.indexOf(SECTION, end) + 1 || patch.length;
    return {
      index,
      path,
      oldPath,
      change: CHANGES[status] ?? "modified",
      binary: additions === "-",
      additions: Number(additions) || 0,
      deletions: Number(deletions) || 0,
      patchOffset,
      patchBytes: end - patchOffset,
    };
  });
  return { patch, files };
}
