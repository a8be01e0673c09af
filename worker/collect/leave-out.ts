import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { Readable } from "node:stream";
import { HOST_ENV } from "../git/git.ts";
import type { Mirror } from "../git/mirror.ts";

/** The tree of `commit`, with `paths` as they are in `base`. */
export async function treeWithout(mirror: Mirror, base: string, commit: string, paths: string[]): Promise<string> {
  // Paths are bytes, and people name them as they were shown. Latin-1 carries the bytes through unchanged.
  const raw = (await mirror.bytes(["diff-tree", "-r", "-z", "--no-renames", base, commit])).toString("latin1");
  const entries = Array.from(raw.matchAll(/:(\d+) \d+ (\w+) \w+ \w+\0([^\0]*)\0/g))
    .filter(([, , , path = ""]) => paths.includes(Buffer.from(path, "latin1").toString()))
    .map(([, mode, id, path]) => Buffer.from(`${mode} ${id}\t${path}\0`, "latin1"));

  const env = { ...HOST_ENV, GIT_INDEX_FILE: join(mirror.path, `index-${randomUUID()}`) };
  try {
    await mirror.git(["read-tree", commit], { env });
    await mirror.git(["update-index", "-z", "--index-info"], { env, input: Readable.from(entries) });
    return await mirror.git(["write-tree"], { env });
  } finally {
    await rm(env.GIT_INDEX_FILE, { force: true });
  }
}
