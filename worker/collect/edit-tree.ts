import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { Readable } from "node:stream";
import { type Change, changesBetween, indexInfo, readable } from "../../protocol/tree-changes.ts";
import { ISOLATED_ENV } from "../git/git.ts";
import type { Mirror } from "../git/mirror.ts";

/** The tree that `onto` becomes when each path takes its `after`. */
export async function editTree(mirror: Mirror, onto: string, changes: Change[]): Promise<string> {
  const env = { ...ISOLATED_ENV, GIT_INDEX_FILE: join(mirror.path, `index-${randomUUID()}`) };
  try {
    await mirror.git(["read-tree", onto], { env });
    const input = Readable.from(Buffer.from(indexInfo(changes), "latin1"));
    await mirror.git(["update-index", "-z", "--index-info"], { env, input });
    return await mirror.git(["write-tree"], { env });
  } finally {
    await rm(env.GIT_INDEX_FILE, { force: true });
  }
}

/** The tree of `commit`, with the changes to the paths that `isLeftOut` picks undone to how `base` has them. */
export async function treeWithout(
  mirror: Mirror,
  base: string,
  commit: string,
  isLeftOut: (path: string) => boolean,
): Promise<{ tree: string; paths: string[] }> {
  const backwards = await changesBetween((args) => mirror.bytes(args), commit, base);
  const undoing = backwards.filter(({ path }) => isLeftOut(readable(path)));
  return { tree: await editTree(mirror, commit, undoing), paths: undoing.map(({ path }) => readable(path)) };
}
