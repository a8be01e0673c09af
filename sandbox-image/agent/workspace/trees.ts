import { parsePointer } from "../../../protocol/lfs.ts";
import { type Change, changesBetween, indexInfo } from "../../../protocol/tree-changes.ts";
import { runProgram } from "../process/user.ts";
import { type Bytes, git, gitId, gitList } from "./git.ts";
import { mergeLines, parseHunks } from "./merge-lines.ts";

export const SUBMODULE_MODE = "160000";
const EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";
/** Git stops at a file that it may not read, and passes over such a folder with only a warning. */
const MAKE_READABLE = "find . ( -type d ! -perm -500 -o -type f ! -perm -400 ) -exec chmod u+rX {} ;".split(" ");
/** Git would wait for ever to read its rules from a pipe. */
const DROP_RULE_PIPES = "-o -type p ( -name .gitignore -o -name .gitattributes ) -delete".split(" ");

export function listChanges(from: string, to: string): Promise<Change[]> {
  return changesBetween(git, from, to);
}

/** The tree that `onto` becomes when each path takes its `after`. */
export async function applyChanges(changes: Change[], onto: string): Promise<string> {
  await git(["read-tree", onto], { scratchIndex: true });
  await setIndexEntries(changes, true);
  return gitId(["write-tree"], { scratchIndex: true });
}

export async function setIndexEntries(changes: Change[], scratchIndex = false): Promise<void> {
  if (changes.length) await git(["update-index", "-z", "--index-info"], { input: indexInfo(changes), scratchIndex });
}

/**
 * The working files as a tree, without ignored ones. Repositories inside it count as plain folders.
 * The `refused` paths, such as `.GIT/x` or a pipe, stay as the index had them.
 */
export async function workingTree(): Promise<{ tree: string; refused: Bytes[] }> {
  // A process in the background may delete files under `find`, which is no reason to stop.
  await runProgram([...MAKE_READABLE, ...DROP_RULE_PIPES]).catch(() => {});
  for (const opened = new Set<Bytes>(); ; ) {
    // `--killed` adds the folders that stand where the index has a file.
    const untracked = await gitList(["ls-files", "-z", "--others", "--killed", "--exclude-standard"]);
    const repositories = untracked.filter((path) => path.endsWith("/") && !opened.has(path));
    if (!repositories.length) break;
    for (const folder of repositories) opened.add(folder);
    // Git looks inside a folder once the index has an entry there. `add` then drops the entry again.
    await setIndexEntries(
      repositories.map((folder) => ({ path: `${folder}.drydock`, after: { mode: "100644", id: EMPTY_BLOB } })),
    );
  }
  const refused = await git(["add", "--all", "--ignore-errors"]).then(
    () => [],
    async (error: Error) => {
      // Only an error about single paths lets git go on and write the index.
      if (!/^error: /m.test(error.message) || /^fatal: /m.test(error.message)) throw error;
      return gitList(["ls-files", "-z", "--others", "--modified", "--exclude-standard"]);
    },
  );
  return { tree: await gitId(["write-tree"]), refused };
}

/**
 * Moves changes onto a tree that has `others` of its own, from the same origin.
 * Where both changed the same lines, `changes` win, and the path is listed as a clash.
 */
export async function rebaseChanges(
  changes: Change[],
  others: Change[],
): Promise<{ rebased: Change[]; clashes: Bytes[] }> {
  const theirs = new Map(others.map((other) => [other.path, other.after]));
  const rebased = [];
  const clashes = [];
  for (const change of changes) {
    const { path, before, after } = change;
    const other = theirs.get(path);
    if (!before || !after || !other || ![before, after, other].every(({ mode }) => mode.startsWith("100"))) {
      rebased.push(change);
      continue;
    }
    const { id, clashed } = await mergeBlobs(before.id, after.id, other.id);
    rebased.push({ path, after: { id, mode: after.mode === before.mode ? other.mode : after.mode } });
    if (clashed) clashes.push(path);
  }
  return { rebased, clashes };
}

async function mergeBlobs(origin: string, winner: string, other: string): Promise<{ id: string; clashed: boolean }> {
  if (winner === origin || winner === other) return { id: other, clashed: false };
  if (other === origin) return { id: winner, clashed: false };

  const read = (id: string): Promise<Bytes> => git(["cat-file", "blob", id]);
  const side = async (id: string) => ({
    text: await read(id),
    hunks: parseHunks(await git(["diff", "--unified=0", "--text", origin, id])),
  });
  const [originText, winning, losing] = await Promise.all([read(origin), side(winner), side(other)]);
  const hasPointer = [originText, winning.text, losing.text].some(parsePointer);
  if (hasPointer || originText.includes("\0")) return { id: winner, clashed: true };
  const { text, clashed } = mergeLines(originText, winning, losing);
  return { id: await gitId(["hash-object", "-w", "--stdin"], { input: text }), clashed };
}
