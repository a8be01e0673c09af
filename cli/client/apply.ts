import { lstatSync } from "node:fs";
import { Failure } from "../../core/failure.ts";
import { count } from "../../core/text.ts";
import { type Clone, readable, somePaths } from "./clone.ts";
import { type Fetched, fetchResult } from "./fetch-result.ts";
import { print, printJson } from "./output.ts";
import { shortId } from "./words.ts";

const MAX_NAMED = 10;
const MAX_EARLIER_RESULTS = 20;
const NOBODY = ["-c", "user.name=Drydock", "-c", "user.email=drydock@localhost"];

interface Merge {
  tree: string;
  conflicts: string[];
}

/** Puts all of a result's changes into the working tree and the index, or none of them. */
export async function apply(id: string, { attempt, json }: { attempt?: number; json?: boolean }): Promise<void> {
  const fetched = await fetchResult(id, attempt);
  const { clone, task, base, commit } = fetched;
  const staged = await clone.git(["write-tree"]).catch(() => {
    throw new Failure("local_changes", "Nothing was applied, because this clone has conflicts. Resolve them first.");
  });
  const applied = await lastApplied(fetched, staged);
  const { tree, conflicts } = await merge(clone, staged, applied ?? base, commit);
  const touched = await clone.differences(staged, tree);

  // Git guards changed files itself, but would overwrite ignored ones.
  const inTheWay = inTheWayOf(clone, [...touched, ...conflicts], await ownChanges(clone, staged, applied));
  if (inTheWay.length) {
    throw new Failure(
      "local_changes",
      `Nothing was applied, because you have changes of your own in ${somePaths(inTheWay, MAX_NAMED)}. ` +
        "Commit, stash or move them first.",
    );
  }
  if (conflicts.length) {
    throw new Failure(
      "conflict",
      `Nothing was applied, because the result conflicts with this branch in ${somePaths(conflicts, MAX_NAMED)}. ` +
        `\`drydock checkout ${shortId(task)}\` gives you a branch to merge.`,
    );
  }
  await clone.git(["read-tree", "-m", "-u", staged, tree]);

  if (json) printJson({ id: task.id, commit, files: touched.map(readable) });
  else if (!touched.length) print("This branch has the task's changes already.");
  else print(`Applied and staged the changes to ${count(touched.length, "file")}: ${somePaths(touched, MAX_NAMED)}`);
}

/** The latest of the task's earlier results that the index has. A follow-up may change the same lines again. */
async function lastApplied({ clone, base, commit }: Fetched, staged: string): Promise<string | undefined> {
  const earlier = ["--ancestry-path", "--skip=1", `--max-count=${MAX_EARLIER_RESULTS}`, `${base}..${commit}`];
  let applied: string | undefined;
  for (const result of (await clone.git(["rev-list", "--reverse", ...earlier])).match(/\w+/g) ?? []) {
    const { tree, conflicts } = await merge(clone, staged, applied ?? base, result);
    if (tree === staged && !conflicts.length) applied = result;
  }
  return applied;
}

/** A tree with the changes between two commits. It is worked out away from the files, so a conflict leaves no trace. */
async function merge(clone: Clone, into: string, from: string, to: string): Promise<Merge> {
  // As a child of `from`, so that the merge brings in nothing else.
  const ours = await clone.git([...NOBODY, "commit-tree", "--no-gpg-sign", "-m", "Index", "-p", from, into]);
  const args = ["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, to];
  const [tree = "", ...conflicts] = await clone.paths(args, { mayConflict: true });
  return { tree, conflicts };
}

/** Changed, untracked and ignored paths, but for those that are just as an earlier `apply` left them. */
async function ownChanges(clone: Clone, staged: string, applied: string | undefined): Promise<string[]> {
  const changes = await clone.changes("--ignored=matching");
  const edited = applied && new Set(await clone.differences(applied, staged));
  return changes.flatMap(({ path, isStaged }) => (edited && isStaged && !edited.has(path) ? [] : path));
}

/** The local changes that lie at one of the paths, below it, or where it needs a folder. */
function inTheWayOf(clone: Clone, paths: string[], local: string[]): string[] {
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
