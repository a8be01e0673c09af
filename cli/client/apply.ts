import { lstatSync } from "node:fs";
import { Failure } from "../../core/failure.ts";
import { count } from "../../core/text.ts";
import { type Clone, readable, somePaths } from "./clone.ts";
import { type Fetched, fetchResult } from "./fetch-result.ts";
import { print, printJson } from "./output.ts";
import { shortId } from "./words.ts";

const MAX_NAMED = 10;
const NOBODY = ["-c", "user.name=Drydock", "-c", "user.email=drydock@localhost"];

/** Puts all of a result's changes into the working tree and the index, or none of them. */
export async function apply(id: string, { attempt, json }: { attempt?: number; json?: boolean }): Promise<void> {
  const fetched = await fetchResult(id, attempt);
  const { clone, task, commit } = fetched;
  const tree = await mergedTree(fetched);
  const touched = await clone.paths(["diff-tree", "-r", "-z", "--name-only", "HEAD", tree]);

  // Git guards changed files itself, but would overwrite ignored ones.
  const inTheWay = await localChangesAt(clone, touched);
  if (inTheWay.length) {
    throw new Failure(
      "local_changes",
      `Nothing was applied, because you have changes of your own in ${somePaths(inTheWay, MAX_NAMED)}. ` +
        "Commit, stash or move them first.",
    );
  }
  await clone.git(["read-tree", "-m", "-u", "HEAD", tree]);

  if (json) printJson({ id: task.id, commit, files: touched.map(readable) });
  else if (!touched.length) print("This branch has the task's changes already.");
  else print(`Applied and staged the changes to ${count(touched.length, "file")}: ${somePaths(touched, MAX_NAMED)}`);
}

/** HEAD with the result's changes. It is worked out away from the files, so that a conflict leaves no trace. */
async function mergedTree({ clone, task, base, commit }: Fetched): Promise<string> {
  // HEAD's files as a child of the base, so that the merge brings in nothing but what the task changed.
  const ours = await clone.git([...NOBODY, "commit-tree", "--no-gpg-sign", "-m", "HEAD", "-p", base, "HEAD^{tree}"]);
  const merge = ["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, commit];
  const [tree, ...conflicts] = await clone.paths(merge, { mayConflict: true });
  if (tree && !conflicts.length) return tree;
  throw new Failure(
    "conflict",
    `Nothing was applied, because the result conflicts with this branch in ${somePaths(conflicts, MAX_NAMED)}. ` +
      `\`drydock checkout ${shortId(task)}\` gives you a branch to merge.`,
  );
}

/** Changed, untracked and ignored files that lie at one of the paths, below it, or where it needs a folder. */
async function localChangesAt(clone: Clone, paths: string[]): Promise<string[]> {
  const local = await clone.changedPaths("--ignored=matching");
  const files = new Set(paths);
  const needed = new Set(paths.flatMap(withFolders));
  const wholeFolders = new Set(local.filter((path) => path.endsWith("/")).map((path) => path.slice(0, -1)));
  const blocks = (path: string): boolean => {
    const bytes = Buffer.concat([Buffer.from(`${clone.root}/`), Buffer.from(path, "latin1")]);
    try {
      const found = lstatSync(bytes);
      return files.has(path) || !found.isDirectory();
    } catch {
      return false;
    }
  };
  // Git names an ignored folder without what is in it, so there the disk has to say.
  const ignored = [...needed].filter(
    (path) => withFolders(path).some((part) => wholeFolders.has(part)) && blocks(path),
  );
  const named = local.filter((path) => needed.has(path) || withFolders(path).some((part) => files.has(part)));
  return [...new Set([...named.map((path) => path.replace(/\/$/, "")), ...ignored])];
}

/** For a/b/c: a, a/b and a/b/c. */
function withFolders(path: string): string[] {
  return path.split("/").map((_, at, names) => names.slice(0, at + 1).join("/"));
}
