import { existsSync } from "node:fs";
import type { Readable } from "node:stream";
import type { Checkout, Clone, Tag } from "../../../protocol/channel.ts";
import { runProgram, writeAsUser } from "../process/user.ts";
import { saveState, state } from "../state.ts";
import { GIT_DIR, git, gitId, gitList, NO_USER_CONFIG } from "./git.ts";
import { storedInLfs } from "./lfs.ts";
import { applyChanges, listChanges, rebaseChanges, SUBMODULE_MODE, setIndexEntries, workingTree } from "./trees.ts";

/** Git on the workspace's own `.git`, which is there for the agent and for build tools. */
function workspaceGit(args: string[]): Promise<Buffer> {
  return runProgram(["git", "-c", "core.hooksPath=/dev/null", ...args], { env: NO_USER_CONFIG });
}

export async function receiveObjects(pack: Readable): Promise<void> {
  if (!existsSync(GIT_DIR)) await runProgram(["git", "init", "--quiet", "--bare", "--template=", GIT_DIR]);
  await git(["index-pack", "--stdin", "--fix-thin"], { input: pack });
}

/** Makes the workspace from the objects received. */
export async function clone({ commit, branch, tags, shallow }: Clone): Promise<{ warnings: string[] }> {
  state.commit = commit;
  await workspaceGit(["init", "--quiet", `--initial-branch=${branch}`]);
  await writeAsUser(".git/objects/info/alternates", `${GIT_DIR}/objects\n`);
  for (const folder of shallow.length ? [".git", GIT_DIR] : [])
    await writeAsUser(`${folder}/shallow`, `${shallow.join("\n")}\n`);
  await workspaceGit(["config", "user.name", "Drydock"]);
  await workspaceGit(["config", "user.email", "drydock@localhost"]);
  await setTags(tags);

  await git(["read-tree", "--reset", "-u", commit]);
  const submodules = await openSubmodules();
  await workspaceGit(["reset", "--quiet", commit]);

  const usesLfs = (await storedInLfs(await gitList(["ls-files", "-z"]))).size > 0;
  return {
    warnings: [
      submodules ? "Submodules are not fetched, and changes inside them stay out of the result." : "",
      usesLfs
        ? "Git LFS is not supported: its files are pointers here, and changes to them stay out of the result."
        : "",
    ].filter(Boolean),
  };
}

function setTags(tags: Tag[]): Promise<void> {
  return writeAsUser(".git/packed-refs", tags.map(({ name, id }) => `${id} ${name}\n`).join(""));
}

/** Lets the index see files in submodules' folders, so that changes there are noticed. Returns how many there are. */
async function openSubmodules(): Promise<number> {
  const entries = (await gitList(["ls-files", "-z", "--stage"])).filter((entry) => entry.startsWith(SUBMODULE_MODE));
  await setIndexEntries(entries.map((entry) => ({ path: entry.slice(entry.indexOf("\t") + 1) })));
  return entries.length;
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
export async function checkout({ commit, branch, tags }: Checkout): Promise<void> {
  const [changes, bySetup] = await Promise.all([
    listChanges(state.commit, commit),
    listChanges(state.commit, state.readyTree),
  ]);
  const { rebased } = await rebaseChanges(changes, bySetup);
  const tree = await applyChanges(rebased, state.readyTree);
  // Unrefreshed, the index would take every file of a snapshot for changed, and all would be written anew.
  await git(["update-index", "-q", "--refresh"]);
  await git(["read-tree", "--reset", "-u", tree]);
  // As in `seal`, the files just written lose their timestamps and are read back.
  await setIndexEntries(rebased);
  await openSubmodules();
  await git(["add", "--update"]);
  state.commit = commit;
  state.readyTree = await gitId(["write-tree"]);
  if (tags) await setTags(tags);
  await workspaceGit(["reset", "--quiet", "--no-refresh", commit]);
  if (branch) await workspaceGit(["branch", "-M", branch]);
}

export async function baseline(): Promise<void> {
  await ignoreForGood();
  state.readyTree = await workingTree();
}
