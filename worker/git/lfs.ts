import { createHash, randomUUID } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import { MAX_POINTER_BYTES, POINTER_HEADER, type Pointer, parsePointer } from "../../protocol/lfs.ts";
import { HOST_ENV } from "./git.ts";
import { MAX_READ_BYTES, type Mirror } from "./mirror.ts";

/** In a mirror, git-lfs's own folder. */
export const LFS_FOLDER = "lfs";
/** Has an empty file for each object that came from a sandbox, and that the remote may therefore lack. */
const MARKS = "lfs-results";

/** Paths are bytes, held as Latin-1. */
export interface TreeEntry {
  path: string;
  mode: string;
  id: string;
  size: number;
}

export type LfsFile = Pointer & Pick<TreeEntry, "path" | "id">;

function objectPath(mirror: Mirror, oid: string): string {
  return join(mirror.path, LFS_FOLDER, "objects", oid.slice(0, 2), oid.slice(2, 4), oid);
}

/** The file that holds an object, if the mirror has it. */
export function findObject(mirror: Mirror, oid: string): string | undefined {
  return [objectPath(mirror, oid)].find(existsSync);
}

export function hasResultObject(mirror: Mirror, oid: string): boolean {
  return existsSync(join(mirror.path, MARKS, oid));
}

/** Keeps an object of a result, and says whether its content was what its id says. */
export async function keepResultObject(mirror: Mirror, oid: string, content: Buffer): Promise<boolean> {
  if (createHash("sha256").update(content).digest("hex") !== oid) return false;
  const path = objectPath(mirror, oid);
  const staging = `${path}.${randomUUID()}`;
  for (const folder of [dirname(path), join(mirror.path, MARKS)]) await mkdir(folder, { recursive: true });
  await writeFile(staging, content);
  await rename(staging, path);
  await writeFile(join(mirror.path, MARKS, oid), "");
  return true;
}

export function readResultObject(mirror: Mirror, oid: string): Promise<Buffer> {
  return readFile(objectPath(mirror, oid));
}

/** The objects that agents made and that any commit from `base` to `commit` points to. A push needs them all. */
export async function resultObjects(mirror: Mirror, base: string, commit: string): Promise<Pointer[]> {
  if (!existsSync(join(mirror.path, MARKS))) return [];
  const small = ["--filter=object:type=blob", `--filter=blob:limit=${MAX_POINTER_BYTES + 1}`];
  const listing = await mirror.git(["rev-list", "--objects", "--no-object-names", ...small, commit, `^${base}`]);
  const blobs = await mirror.readBlobs(listing.split("\n").filter(Boolean));
  const pointers = [...blobs.values()].flatMap((blob) => parsePointer(blob.toString("latin1")) ?? []);
  // An agent can write a pointer itself, with any size in it.
  return distinct(pointers)
    .filter(({ oid }) => hasResultObject(mirror, oid))
    .map(({ oid }) => ({ oid, size: statSync(objectPath(mirror, oid)).size }));
}

export function distinct<Item extends Pointer>(pointers: Item[]): Item[] {
  return [...new Map(pointers.map((pointer) => [pointer.oid, pointer])).values()];
}

export function totalSize(pointers: Pointer[]): number {
  return pointers.reduce((sum, { size }) => sum + size, 0);
}

/** The pointers among a commit's files that its attributes hand to LFS. Nothing, if it has no rule for LFS. */
export async function lfsFiles(mirror: Mirror, commit: string, entries: TreeEntry[]): Promise<LfsFile[] | undefined> {
  const files = entries.filter(({ mode }) => mode.startsWith("100"));
  const rules = await mirror.readBlobs(files.filter(({ path }) => /(^|\/)\.gitattributes$/.test(path)).map(idOf));
  if (![...rules.values()].some((text) => text.includes("filter=lfs"))) return undefined;

  const small = files.filter(({ size }) => size > POINTER_HEADER.length && size <= MAX_POINTER_BYTES);
  const tracked = await trackedByLfs(mirror, commit, small);
  const blobs = await mirror.readBlobs(tracked.map(idOf));
  return tracked.flatMap(({ path, id }) => {
    const pointer = parsePointer(blobs.get(id)?.toString("latin1") ?? "");
    return pointer ? { ...pointer, path, id } : [];
  });
}

function idOf({ id }: TreeEntry): string {
  return id;
}

async function trackedByLfs(mirror: Mirror, commit: string, files: TreeEntry[]): Promise<TreeEntry[]> {
  const env = { ...HOST_ENV, GIT_CONFIG_GLOBAL: "/dev/null", GIT_INDEX_FILE: join(mirror.path, randomUUID()) };
  const input = Readable.from([Buffer.from(files.map(({ path }) => `${path}\0`).join(""), "latin1")]);
  try {
    await mirror.git(["read-tree", commit], { env });
    const args = ["check-attr", "--cached", "-z", "--stdin", "filter"];
    // Three fields for each path: itself, the attribute and its value.
    const answers = (await mirror.git(args, { env, input, maxBytes: MAX_READ_BYTES })).split("\0");
    return files.filter((_, index) => answers[3 * index + 2] === "lfs");
  } finally {
    await rm(env.GIT_INDEX_FILE, { force: true });
  }
}
