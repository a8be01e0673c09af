import { lstatSync } from "node:fs";
import { join } from "node:path";
import { Failure } from "../../core/failure.ts";
import { count } from "../../core/text.ts";
import { type Clone, somePaths } from "./clone.ts";
import { type Fetched, withResult } from "./fetch-result.ts";
import { print, printJson } from "./output.ts";
import { shortId } from "./words.ts";

const MAX_NAMED = 10;

/** Puts all of a result's changes into the working tree and the index, or none of them. */
export function apply(id: string, { attempt, json }: { attempt?: number; json?: boolean }): Promise<void> {
  return withResult(id, attempt, async (fetched) => {
    const { clone, task, commit } = fetched;
    const tree = await mergedTree(fetched);
    const listing = await clone.git(["diff-tree", "-r", "-z", "--name-only", "HEAD", tree], { encoding: "latin1" });
    const touched = listing.split("\0").filter(Boolean);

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

    if (json) printJson({ id: task.id, commit, files: touched.map((path) => Buffer.from(path, "latin1").toString()) });
    else if (!touched.length) print("This branch has the task's changes already.");
    else print(`Applied and staged the changes to ${count(touched.length, "file")}: ${somePaths(touched, MAX_NAMED)}`);
  });
}

/** HEAD with the result's changes, worked out in an index of its own so that a conflict leaves no trace. */
async function mergedTree({ clone, task, base, commit, scratch }: Fetched): Promise<string> {
  const env = { GIT_INDEX_FILE: join(scratch, "index") };
  const patch = join(scratch, "patch");
  await clone.git(["diff-tree", "-r", "-M", "--binary", "--full-index", `--output=${patch}`, base, commit]);
  await clone.git(["read-tree", "HEAD"], { env });
  await clone
    .git(["apply", "--cached", "--3way", "--allow-empty", "--whitespace=nowarn", patch], { env })
    .catch((error: Failure) => {
      const causes = error.message.split("\n").filter((line) => /^(U |error: )/.test(line));
      throw new Failure(
        "conflict",
        `Nothing was applied, because the result does not fit this branch's commits. ` +
          `\`drydock checkout ${shortId(task)}\` gives you a branch to merge.\n${causes.slice(0, MAX_NAMED).join("\n")}`,
      );
    });
  return clone.git(["write-tree"], { env });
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
