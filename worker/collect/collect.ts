import { buffer } from "node:stream/consumers";
import { Failure } from "../../core/failure.ts";
import { LFS_STORE } from "../../protocol/lfs.ts";
import { GitError, OutputTooLarge } from "../git/git.ts";
import { hasResultObject, keepResultObject, readResultObject, resultObjects, totalSize } from "../git/lfs.ts";
import type { Mirror } from "../git/mirror.ts";
import { type Channel, DownloadTooLarge } from "../sandbox/channel.ts";
import { Overrun } from "../sandbox/overrun.ts";
import { brokeProtocol } from "../sandbox/untrusted.ts";
import { type Diff, diffCommits } from "./diff.ts";
import type { Leftovers } from "./leftovers.ts";
import { MAX_FILE_MB, receivePack } from "./receive.ts";

const MAX_OBJECT_BYTES = 100 << 20;
export const MAX_PATCH_BYTES = 200 << 20;
const MAX_LFS_BYTES = 200 << 20;
const MAX_LFS_OBJECTS = 10_000;
const MAX_FILES = 100_000;
const EMPTY = Buffer.alloc(0);

export type Collected = Leftovers & { tree: string };

export interface Changes {
  /** Null if the task has changed nothing so far. */
  commit: string | null;
  diff: Diff;
  bundle: Buffer;
  /** The contents of the LFS files that the bundle adds, by id. */
  lfs: { oid: string; content: Buffer }[];
}
export const NO_CHANGES: Changes = { commit: null, diff: { patch: EMPTY, files: [] }, bundle: EMPTY, lfs: [] };

interface Occasion {
  /** Trees that the mirror has already. */
  known: Promise<Map<string, unknown>>;
  /** The agent was cut short, so what it left running is stopped first. */
  interrupted: boolean;
}

/** Takes the agent's files out of its sandbox and into the mirror. Only a tree is taken: the worker makes the commit. */
export function collect(channel: Channel, mirror: Mirror, occasion: Occasion): Promise<Collected> {
  // What the agent left running may have taken all the processes or memory that git needs, or git was killed with it.
  return takeOut(channel, mirror, occasion).catch((error: unknown) =>
    error instanceof Overrun || channel.isHalted
      ? takeOut(channel, mirror, { ...occasion, interrupted: true })
      : Promise.reject(error),
  );
}

async function takeOut(channel: Channel, mirror: Mirror, { known, interrupted }: Occasion): Promise<Collected> {
  const [{ tree, warnings, leftOut, lfs }, knownTrees] = await Promise.all([
    channel.call("capture", { stopProcesses: interrupted }),
    known,
  ]);
  try {
    if (!knownTrees.has(tree))
      await channel.download("result", MAX_OBJECT_BYTES, (pack) => receivePack(mirror, tree, pack));
    await collectLfs(channel, mirror, lfs);
    const leftOutPatch = leftOut.length ? await channel.download("left-out", MAX_PATCH_BYTES, buffer) : EMPTY;
    return { tree, warnings, leftOut, leftOutPatch };
  } catch (error) {
    if (error instanceof GitError)
      throw new Failure("result_invalid", `Git refused the agent's files: ${error.message}`);
    throw error instanceof DownloadTooLarge || error instanceof OutputTooLarge ? tooLarge() : error;
  }
}

async function collectLfs(channel: Channel, mirror: Mirror, oids: string[]): Promise<void> {
  if (oids.length > MAX_LFS_OBJECTS) throw tooLarge();
  let room = MAX_LFS_BYTES;
  for (const oid of oids.filter((oid) => !hasResultObject(mirror, oid))) {
    const content = await channel.download({ stdoutOf: ["cat", `${LFS_STORE}/${oid}`] }, room, buffer);
    if (!(await keepResultObject(mirror, oid, content)))
      throw brokeProtocol("an LFS object that does not match its id");
    room -= content.length;
  }
}

/** What is stored of a commit: its diff to read, and its bundle from which to get it back. */
export async function changesOf(mirror: Mirror, base: string, commit: string): Promise<Changes> {
  if (commit === base) return NO_CHANGES;
  const [diff, bundle, pointers] = await Promise.all([
    diffCommits(mirror, base, commit, MAX_PATCH_BYTES),
    mirror.bundle(base, commit, MAX_PATCH_BYTES),
    resultObjects(mirror, base, commit),
  ]).catch((error: unknown) => Promise.reject(error instanceof OutputTooLarge ? tooLarge() : error));
  if (diff.files.length > MAX_FILES || pointers.length > MAX_LFS_OBJECTS || totalSize(pointers) > MAX_LFS_BYTES)
    throw tooLarge();
  const lfs = [];
  for (const { oid } of pointers) lfs.push({ oid, content: await readResultObject(mirror, oid) });
  return { commit, diff, bundle, lfs };
}

function tooLarge(): Failure {
  const limits = `${MAX_OBJECT_BYTES >> 20} MB of objects, ${MAX_FILE_MB} MB in one file, ${MAX_PATCH_BYTES >> 20} MB of patch, ${MAX_FILES} files, and ${MAX_LFS_BYTES >> 20} MB in ${MAX_LFS_OBJECTS} LFS files`;
  return new Failure(
    "result_too_large",
    `The result is past the limits of ${limits}. Put generated files in .gitignore, then retry.`,
  );
}
