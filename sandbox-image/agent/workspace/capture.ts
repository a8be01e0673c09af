import { existsSync } from "node:fs";
import type { Capture } from "../../../protocol/channel.ts";
import { type Change, readable } from "../../../protocol/tree-changes.ts";
import { kill, WORKSPACE } from "../process/user.ts";
import { state } from "../state.ts";
import { type Bytes, git, gitStream } from "./git.ts";
import { lfsObjectsOf, storedInLfs } from "./lfs.ts";
import { applyChanges, listChanges, rebaseChanges, SUBMODULE_MODE, workingTree } from "./trees.ts";

const MAX_LISTED = 100;
const MAX_NAMED = 3;

let last = { tree: "", leftOut: [] as Change[] };

/** Processes in the background are paused meanwhile, because git gives up when a file vanishes under it. */
export function capture(): Promise<Capture> {
  kill(-1, "SIGSTOP");
  return buildResult().finally(() => kill(-1, "SIGCONT"));
}

/** The checked-out commit, plus what changed since the sandbox was ready. */
async function buildResult(): Promise<Capture> {
  // An earlier capture left its files in the index, where ignoring them since would have no effect.
  if (last.tree) await git(["read-tree", "--reset", state.readyTree]);
  // `undoSetup` leads from the ready tree back to the commit.
  const [{ tree: working, refused }, undoSetup] = await Promise.all([
    workingTree(),
    listChanges(state.readyTree, state.commit),
  ]);
  const changes = working === state.readyTree ? [] : await listChanges(state.readyTree, working);

  const submodules = undoSetup.filter(({ after }) => after?.mode === SUBMODULE_MODE).map(({ path }) => path);
  const removed = submodules.filter((path) => !existsSync(Buffer.from(`${WORKSPACE}/${path}`, "latin1")));
  const present = submodules.filter((path) => !removed.includes(path));
  const madeBySetup = new Set(undoSetup.filter(({ after }) => !after).map(({ path }) => path));
  const pointers = new Set(state.linked?.pointers);
  const overPointer = ({ before, after }: Change): unknown => before && after && pointers.has(before.id);
  const inLfs = await storedInLfs(changes.filter(overPointer).map(({ path }) => path));

  const exclusions: [reason: string, applies: (change: Change) => unknown][] = [
    ["inside a submodule", ({ path }) => present.some((folder) => path.startsWith(`${folder}/`))],
    ["it would replace a Git LFS pointer with raw content", (change) => overPointer(change) && !inLfs.has(change.path)],
    ["made by set-up", ({ path, after }) => after && madeBySetup.has(path)],
  ];
  const warnings = refused.length ? [`Not in the result, because git cannot store it: ${name(refused)}.`] : [];
  const leftOut = new Set<Change>();
  for (const [reason, applies] of exclusions) {
    const found = changes.filter((change) => !leftOut.has(change) && applies(change));
    for (const change of found) leftOut.add(change);
    if (found.length) warnings.push(`Not in the result, because ${reason}: ${name(found.map(({ path }) => path))}.`);
  }

  const { rebased, clashes } = await rebaseChanges(
    changes.filter((change) => !leftOut.has(change)),
    undoSetup,
  );
  if (clashes.length) {
    warnings.push(
      `The agent changed lines that set-up had changed, so those keep set-up's part too: ${name(clashes)}.`,
    );
  }
  const nothingToSort = !undoSetup.length && !leftOut.size;
  const tree = nothingToSort
    ? working
    : await applyChanges([...removed.map((path) => ({ path })), ...rebased], state.commit);
  last = { tree, leftOut: [...leftOut] };
  return {
    tree,
    warnings,
    lfs: await lfsObjectsOf(rebased),
    leftOut: last.leftOut.slice(0, MAX_LISTED).map(({ path }) => readable(path).slice(0, 1000)),
  };
}

function name(paths: Bytes[]): string {
  const named = paths.slice(0, MAX_NAMED).map((path) => readable(path).slice(0, 200));
  return named.join(", ") + (paths.length > MAX_NAMED ? ` and ${paths.length - MAX_NAMED} more` : "");
}

/** The objects of the last capture that the checked-out commit lacks. */
export function resultPack(): AsyncGenerator<Buffer> {
  return gitStream(["pack-objects", "--revs", "--stdout", "--quiet"], {
    input: `${last.tree}\n^${state.commit}^{tree}\n`,
  });
}

export async function* leftOutPatch(): AsyncGenerator<Buffer> {
  yield* gitStream(["diff-tree", "-p", "--binary", state.readyTree, await applyChanges(last.leftOut, state.readyTree)]);
}
