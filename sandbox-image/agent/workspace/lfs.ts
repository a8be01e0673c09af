import { existsSync, readdirSync } from "node:fs";
import type { Readable } from "node:stream";
import { LFS_STORE, parsePointer } from "../../../protocol/lfs.ts";
import type { Change } from "../../../protocol/tree-changes.ts";
import { runProgram } from "../process/user.ts";
import { type Bytes, git, nulTerminated } from "./git.ts";
import { CLEAN } from "./lfs-filter.ts";

export async function receiveLfsObject(content: Readable): Promise<void> {
  await runProgram(["sh", "-c", CLEAN], { input: content });
}

export function lfsObjects(): Set<string> {
  return new Set(existsSync(LFS_STORE) ? readdirSync(LFS_STORE).filter((name) => /^[0-9a-f]{64}$/.test(name)) : []);
}

/** The LFS objects that these changes point to, and that are here. */
export async function lfsObjectsOf(changes: Change[]): Promise<string[]> {
  const held = lfsObjects();
  if (!held.size) return [];
  const inLfs = await storedInLfs(changes.map(({ path }) => path));
  const ids = changes.flatMap(({ path, after }) => (after && inLfs.has(path) ? `${after.id}\n` : []));
  const blobs = (await git(["cat-file", "--batch=%(objecttype)"], { input: ids.join("") })).split(/^blob\n/m);
  return [...new Set(blobs.flatMap((blob) => parsePointer(blob)?.oid ?? []))].filter((oid) => held.has(oid));
}

/** Which of these paths `.gitattributes` hands to Git LFS. */
export async function storedInLfs(paths: Bytes[]): Promise<Set<Bytes>> {
  if (!paths.length) return new Set();
  const answers = await git(["check-attr", "-z", "--stdin", "filter"], { input: nulTerminated(paths) });
  const filters = Array.from(answers.matchAll(/([^\0]*)\0filter\0([^\0]*)\0/g));
  return new Set(filters.filter(([, , filter]) => filter === "lfs").map(([, path = ""]) => path));
}
