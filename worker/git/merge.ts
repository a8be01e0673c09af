import { GitError, streamGit } from "./git.ts";
import type { Mirror } from "./mirror.ts";

export interface Merge {
  /** Where there are conflicts, its files hold git's markers. */
  tree: string;
  isClean: boolean;
  conflicts: string[];
}

/** A real merge of two commits, made without a working tree. */
export async function mergeCommits(mirror: Mirror, one: string, other: string): Promise<Merge> {
  const chunks = [];
  let isClean = true;
  try {
    for await (const chunk of streamGit(mirror.path, [
      "merge-tree",
      "--write-tree",
      "-z",
      "--name-only",
      "--no-messages",
      one,
      other,
    ]))
      chunks.push(chunk);
  } catch (error) {
    if (!(error instanceof GitError && error.exitCode === 1 && chunks.length)) throw error;
    isClean = false;
  }
  const [tree = "", ...conflicts] = Buffer.concat(chunks).toString().split("\0").filter(Boolean);
  return { tree, isClean, conflicts };
}

/** Merges what two trees each did to `origin`, whatever their history says. */
export async function mergeTrees(mirror: Mirror, origin: string, one: string, other: string): Promise<Merge> {
  const side = (tree: string): Promise<string> => mirror.commitTree(`${tree}^{tree}`, [origin], "One side of a merge");
  return mergeCommits(mirror, await side(one), await side(other));
}

/** For each pair of commits, the files in which they conflict, or false if they merge. One process does them all. */
export async function conflictsBetween(
  mirror: Mirror,
  pairs: [string, string][],
  signal: AbortSignal,
): Promise<(string[] | false)[]> {
  if (!pairs.length) return [];
  const input = pairs.map((pair) => `${pair.join(" ")}\n`).join("");
  const output = await mirror.git(
    ["merge-tree", "--stdin", "--name-only", "--no-messages", "--allow-unrelated-histories"],
    { input, signal },
  );
  return output.split("\0\0", pairs.length).map((record) => {
    const [isClean, _tree, ...files] = record.split("\0");
    return isClean === "0" && files;
  });
}
