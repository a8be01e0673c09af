// What a task that is started in a clone works on.
import { resolve } from "node:path";
import { count } from "../../core/text.ts";
import { type Clone, somePaths } from "./clone.ts";

export interface Target {
  repo: string;
  base: string | undefined;
  /** Sentences on the user's work that the agent will not see. */
  leftOut: string[];
}

export async function inferTarget(clone: Clone, namedBase?: string): Promise<Target> {
  const [[remote], branch, changes] = await Promise.all([clone.remotes(), clone.branch(), clone.changes()]);
  const changed = changes.map(({ path }) => path);
  const leftOut = changed.length
    ? [`Left out: uncommitted changes to ${count(changed.length, "file")} (${somePaths(changed, 3)}).`]
    : [];
  // With no remote, Drydock reads the clone itself, and so sees every commit.
  if (!remote) return { repo: clone.root, base: namedBase ?? branch ?? (await clone.commitOf("HEAD")), leftOut };

  const base = namedBase ?? (await pushedBase(clone, remote, branch));
  if (!base)
    leftOut.push(`${branch ?? "This commit"} is not on ${remote}, so the task starts from the default branch.`);
  const [ours, theirs] = await Promise.all([
    clone.commitOf(namedBase ? `refs/heads/${namedBase}` : "HEAD"),
    clone.commitOf(`refs/remotes/${remote}/${base ?? "HEAD"}`),
  ]);
  const unpushed =
    ours && Number(await clone.git(["rev-list", "--count", ours, "--not", theirs ?? `--remotes=${remote}`]));
  if (unpushed)
    leftOut.push(`Left out: ${count(unpushed, "commit")} not pushed to ${remote}${base ? `/${base}` : ""}.`);
  return { repo: addressOf(await clone.git(["remote", "get-url", remote]), clone.root), base, leftOut };
}

/** What the remote has of HEAD: the branch of the same name, the branch that it tracks, or a detached commit. */
async function pushedBase(clone: Clone, remote: string, branch: string | undefined): Promise<string | undefined> {
  if (!branch) {
    const unpushed = await clone.git(["rev-list", "--max-count=1", "HEAD", "--not", `--remotes=${remote}`]);
    return unpushed ? undefined : clone.commitOf("HEAD");
  }
  const prefix = `refs/remotes/${remote}/`;
  if (await clone.commitOf(prefix + branch)) return branch;
  const upstream = await clone.ask("rev-parse", "--symbolic-full-name", "@{upstream}");
  return upstream?.startsWith(prefix) ? upstream.slice(prefix.length) : undefined;
}

/** A remote's URL may hold a token, as its password or as its user. That stays on this machine. */
export function addressOf(remoteUrl: string, root: string): string {
  if (!/^[^/]+:/.test(remoteUrl)) return resolve(root, remoteUrl);
  return remoteUrl.replace(/^(https?:\/\/)[^/]*@/i, "$1").replace(/^(\w+:\/\/[^/:@]*):[^/]*@/, "$1@");
}
