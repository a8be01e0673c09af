// Submodules and LFS files. To Drydock's own index, a submodule is a plain folder.
import type { Linked } from "../../../protocol/channel.ts";
import { type Change, readable } from "../../../protocol/tree-changes.ts";
import { runProgram, writeAsUser } from "../process/user.ts";
import { state } from "../state.ts";
import { GIT_DIR, workspaceGit } from "./git.ts";
import { lfsObjects } from "./lfs.ts";
import { LFS_FILTER } from "./lfs-filter.ts";
import { applyChanges, listChanges, SUBMODULE_MODE } from "./trees.ts";

const EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";

/** Whether a change can bring in the first submodule or LFS file. Once there is a rule for LFS, any change can. */
export function mayLink({ path, after }: Change): boolean {
  return after?.mode === SUBMODULE_MODE || /(^|\/)\.gitattributes$/.test(path);
}

export function holdings(): string[] {
  return [...(state.linked?.submodules ?? []).map(({ commit }) => commit), ...lfsObjects()];
}

/** The commit's tree, with each submodule's files in place of its link. */
export async function withSubmodules(commit: string, submodules: Linked["submodules"] = []): Promise<string> {
  const changes: Change[][] = [];
  for (const { path: folder, commit: inner } of submodules) {
    const files = await listChanges(EMPTY_TREE, inner);
    changes.push([{ path: folder }, ...files.map(({ path, after }) => ({ path: `${folder}/${path}`, after }))]);
  }
  return submodules.length ? applyChanges(changes.flat(), commit) : commit;
}

/** The LFS files that stayed pointers, but whose content has come since. */
export function filledStubs(lfs: Linked["lfs"] = []): Change[] {
  if (!lfs.length) return [];
  const [stubs, held] = [new Set(state.linked?.stubs), lfsObjects()];
  return lfs.filter(({ path, oid }) => stubs.has(path) && held.has(oid)).map(({ path }) => ({ path }));
}

/** Takes away the repositories of the submodules that go, so that their folders can go too. */
export async function dropSubmodules(submodules: Linked["submodules"] = []): Promise<void> {
  const gone = state.linked?.submodules.filter((old) => !submodules.some(({ path }) => path === old.path)) ?? [];
  if (gone.length) await runProgram(["rm", "-rf", "--", ...gone.map(({ path }) => `${readable(path)}/.git`)]);
}

/** Once the files are in place, lets the agent's git see what it would after `submodule update` and `lfs pull`. */
export async function link(tree: string, { submodules, lfs }: Linked): Promise<void> {
  const before = state.linked;
  if (!before) await configure(".");
  for (const { path, commit } of submodules) {
    if (before?.submodules.some((old) => old.path === path && old.commit === commit)) continue;
    const folder = `./${readable(path)}`;
    await workspaceGit(["init", "--quiet", "--template=", folder]);
    await writeAsUser(`${folder}/.git/objects/info/alternates`, `${GIT_DIR}/objects\n`);
    for (const file of ["shallow", "HEAD"]) await writeAsUser(`${folder}/.git/${file}`, `${commit}\n`);
    await configure(folder);
    await workspaceGit(["read-tree", commit], folder);
  }
  const held = lfsObjects();
  const stubs = lfs.filter(({ oid }) => !held.has(oid)).map(({ path }) => path);
  state.linked = { tree, submodules, pointers: lfs.map(({ id }) => id), stubs };
}

async function configure(folder: string): Promise<void> {
  for (const setting of Object.entries({ ...LFS_FILTER, "submodule.active": "." }))
    await workspaceGit(["config", ...setting], folder);
}
