import { hash } from "node:crypto";
import type { Row } from "../../core/database/client.ts";
import type { Mirror } from "../git/mirror.ts";

export type FileRow = Omit<Row.ChangedFile, "resultId" | "sinceRun">;

export interface Diff {
  patch: Buffer;
  files: FileRow[];
}

const CHANGES: Record<string, Row.Change> = { A: "added", D: "deleted", R: "renamed" };
const PATCH_ID_LENGTH = 32;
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
    const line = next();
    const [, mode = "", oldId, newId, [status = "M"] = ""] = line.split(" ");
    const names = { oldPath: status === "R" ? next() : null, path: next() };
    listed.push({
      status,
      ...names,
      mode,
      oldBlob: status === "A" ? null : (oldId ?? null),
      newBlob: status === "D" ? null : (newId ?? null),
      patchId: hash("sha256", JSON.stringify([line, names])).slice(0, PATCH_ID_LENGTH),
    });
  }

  let end = 0;
  const files = listed.map(({ status, ...file }, index): FileRow => {
    const [additions = "-", deletions = "-"] = next().split("\t");
    if (file.oldPath !== null) fields.length -= 2;
    const patchOffset = end;
    // A file that became a link, or the reverse, has two sections.
    for (let sections = status === "T" ? 2 : 1; sections > 0; sections--)
      end = patch.indexOf(SECTION, end) + 1 || patch.length;
    return {
      ...file,
      index,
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
