import { existsSync } from "node:fs";
import type { Readable } from "node:stream";
import type { Checkout, Clone, Tag } from "../../../protocol/channel.ts";
import { runProgram, writeAsUser } from "../process/user.ts";
import { saveState, state } from "../state.ts";
import { GIT_DIR, git, gitId, gitList, workspaceGit } from "./git.ts";
import { markIndexFresh } from "./index-refresh.ts";
import { dropSubmodules, filledStubs, holdings, link, mayLink, withSubmodules } from "./linked.ts";
import { applyChanges, listChanges, rebaseChanges, SUBMODULE_MODE, setIndexEntries, workingTree } from "./trees.ts";

export async function receiveObjects(pack: Readable): Promise<void> {
  if (!existsSync(GIT_DIR)) await runProgram(["git", "init", "--quiet", "--bare", "--template=", GIT_DIR]);
  await git(["index-pack", "--stdin", "--fix-thin"], { input: pack });
}

/** Makes the workspace from the objects received. */
export async function clone({ commit, branch, tags, shallow, linked }: Clone): Promise<void> {
  state.commit = commit;
  await workspaceGit(["init", "--quiet", `--initial-branch=${branch}`]);
  await writeAsUser(".git/objects/info/alternates", `${GIT_DIR}/objects\n`);
  for (const folder of shallow.length ? [".git", GIT_DIR] : [])
    await writeAsUser(`${folder}/shallow`, `${shallow.join("\n")}\n`);
  await workspaceGit(["config", "user.name", "Drydock"]);
  await workspaceGit(["config", "user.email", "drydock@localhost"]);
  await setTags(tags);

  const tree = await withSubmodules(commit, linked?.submodules);
  await git(["read-tree", "--reset", "-u", tree]);
  await openSubmodules();
  if (linked) await link(tree, linked);
  await workspaceGit(["reset", "--quiet", commit]);
}

function setTags(tags: Tag[]): Promise<void> {
  return writeAsUser(".git/packed-refs", tags.map(({ name, id }) => `${id} ${name}\n`).join(""));
}

/** Lets the index see files in the folders of submodules that were not fetched, so that changes there are noticed. */
async function openSubmodules(): Promise<void> {
  const entries = (await gitList(["ls-files", "-z", "--stage"])).filter((entry) => entry.startsWith(SUBMODULE_MODE));
  await setIndexEntries(entries.map((entry) => ({ path: entry.slice(entry.indexOf("\t") + 1) })));
}

export async function seal(): Promise<void> {
  // A file that was committed against its `.gitattributes` differs from its blob, but git sees that only on reading it.
  // Dropping the index's timestamps has it read now, and not in the agent's container, as if the agent had changed it.
  await git(["read-tree", await gitId(["write-tree"])]);
  await baseline();
  saveState();
}

/** What set-up made and git ignores stays out of the result, even if the agent rewrites `.gitignore`. */
async function ignoreForGood(): Promise<void> {
  const untracked = await gitList(["status", "-z", "--porcelain", "--no-renames", "--ignored=matching"]);
  const ignored = untracked.filter((line) => line.startsWith("!! ") && !line.includes("\n"));
  const patterns = ignored.map((line) => `/${line.slice(3).replace(/[\\*?[ ]/g, "\\$&")}\n`);
  await writeAsUser(`${GIT_DIR}/info/exclude`, Buffer.from(patterns.join(""), "latin1"));
}

/** Moves the workspace to another commit, and carries along what set-up changed. */
export async function checkout({ commit, branch, tags, linked }: Checkout): Promise<string[] | null> {
  if (state.linked && linked === undefined) return holdings();
  const [from, to] = [state.linked?.tree ?? state.commit, await withSubmodules(commit, linked?.submodules)];
  const [changes, bySetup] = await Promise.all([listChanges(from, to), listChanges(from, state.readyTree)]);
  if (linked === undefined && changes.some(mayLink)) return holdings();

  const { rebased } = await rebaseChanges(changes, bySetup);
  const tree = await applyChanges(rebased, state.readyTree);
  // Unrefreshed, the index would take every file of a snapshot for changed, and all would be written anew.
  await git(["update-index", "-q", "--refresh"]);
  await dropSubmodules(linked?.submodules);
  // Git writes a file only where the index changes, so these go first and then come back.
  const stubs = filledStubs(linked?.lfs);
  if (stubs.length) await git(["read-tree", "--reset", "-u", await applyChanges(stubs, state.readyTree)]);
  await git(["read-tree", "--reset", "-u", tree]);
  // As in `seal`, the files just written lose their timestamps and are read back.
  await setIndexEntries(rebased);
  await openSubmodules();
  await git(["add", "--update"]);
  state.commit = commit;
  state.readyTree = await gitId(["write-tree"]);
  if (linked) await link(to, linked);
  else state.linked = undefined;
  if (tags) await setTags(tags);
  await workspaceGit(["reset", "--quiet", "--no-refresh", commit]);
  if (branch) await workspaceGit(["branch", "-M", branch]);
  return null;
}

export async function baseline(): Promise<void> {
  markIndexFresh();
  await ignoreForGood();
  state.readyTree = (await workingTree()).tree;
}
