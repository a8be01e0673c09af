import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { Readable } from "node:stream";
import { HOST_ENV } from "../git/git.ts";
import type { Mirror } from "../git/mirror.ts";

/** The tree of `commit`, with the changes to the paths that `isLeftOut` picks undone to how `base` has them. */
export async function treeWithout(
  mirror: Mirror,
  base: string,
  commit: string,
  isLeftOut: (path: string) => boolean,
): Promise<{ tree: string; paths: string[] }> {
  // Paths are bytes, and people name them as they were shown. Latin-1 carries the bytes through unchanged.
  const raw = (await mirror.bytes(["diff-tree", "-r", "-z", "--no-renames", base, commit])).toString("latin1");
  const undone = Array.from(raw.matchAll(/:(\d+) \d+ (\w+) \w+ \w+\0([^\0]*)\0/g), ([, mode, id, path = ""]) => ({
    path: Buffer.from(path, "latin1").toString(),
    entry: Buffer.from(`${mode} ${id}\t${path}\0`, "latin1"),
  })).filter(({ path }) => isLeftOut(path));

  const env = { ...HOST_ENV, GIT_INDEX_FILE: join(mirror.path, `index-${randomUUID()}`) };
  try {
    await mirror.git(["read-tree", commit], { env });
    await mirror.git(["update-index", "-z", "--index-info"], {
      env,
      input: Readable.from(undone.map(({ entry }) => entry)),
    });
    return { tree: await mirror.git(["write-tree"], { env }), paths: undone.map(({ path }) => path) };
  } finally {
    await rm(env.GIT_INDEX_FILE, { force: true });
  }
}
