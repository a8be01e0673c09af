import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

type BareRepo = { path: string };

export const LFS_RULE = { ".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n" };

const oidOf = (content: string | Buffer) => createHash("sha256").update(content).digest("hex");

export function pointerTo(content: string | Buffer): string {
  return `version https://git-lfs.github.com/spec/v1\noid sha256:${oidOf(content)}\nsize ${Buffer.byteLength(content)}\n`;
}

export function lfsPath({ path }: BareRepo, oid: string): string {
  return join(path, "lfs/objects", oid.slice(0, 2), oid.slice(2, 4), oid);
}

/** Gives a bare repository the content, and returns the pointer to commit. */
export function storeInLfs(repo: BareRepo, content: string | Buffer): string {
  const path = lfsPath(repo, oidOf(content));
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return pointerTo(content);
}

export function readFromLfs(repo: BareRepo, pointer: string): string {
  return readFileSync(lfsPath(repo, /sha256:(\w+)/.exec(pointer)?.[1] ?? ""), "utf8");
}
