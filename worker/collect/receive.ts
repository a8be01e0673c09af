import { randomUUID } from "node:crypto";
import { mkdir, readdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { MINUTE_MS, withDeadline } from "../../core/deadline.ts";
import { GitError, ISOLATED_ENV, OutputTooLarge } from "../git/git.ts";
import { MAX_READ_BYTES, type Mirror } from "../git/mirror.ts";

/** A few bytes of a pack can stand for a file of any size. */
export const MAX_FILE_MB = 256;
const DEADLINE_MS = 5 * MINUTE_MS;

/**
 * Takes a sandbox's pack into the mirror, if it holds `tree` and is sound. Until then it lies in a folder of its own,
 * so what is refused leaves nothing behind. Throws `GitError` or `OutputTooLarge`.
 */
export async function receivePack(mirror: Mirror, tree: string, pack: AsyncIterable<Buffer>): Promise<void> {
  const objects = join(mirror.path, "objects");
  // `git gc` removes what a killed worker leaves under a name like this.
  const quarantine = join(objects, `tmp_incoming-${randomUUID()}`);
  const env = {
    ...ISOLATED_ENV,
    GIT_OBJECT_DIRECTORY: quarantine,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(objects),
    GIT_ALLOC_LIMIT: `${MAX_FILE_MB}m`,
  };
  await mkdir(join(quarantine, "pack"), { recursive: true });
  try {
    const tooSlow = (): Error => new OutputTooLarge("the pack took too long to unpack");
    await withDeadline(undefined, DEADLINE_MS, tooSlow, async (signal) => {
      // `--strict` refuses malformed objects, paths under `.git`, and links to objects that are missing.
      // Past the threshold git would stream a file, and so never meet the limit.
      const index = ["-c", "core.bigFileThreshold=1024g", "index-pack", "--stdin", "--strict", "--threads=1"];
      await mirror.git(index, { env, signal, input: pack });
      // A few trees can name each other into billions of paths, all of which a diff would hold in memory.
      await mirror.bytes(["ls-tree", "-r", "-t", `${tree}^{tree}`], { env, signal, maxBytes: MAX_READ_BYTES });
    });
    // Git finds a pack by its index, so that goes last.
    const files = await readdir(join(quarantine, "pack"));
    for (const file of files.sort((a, b) => Number(a.endsWith(".idx")) - Number(b.endsWith(".idx"))))
      await rename(join(quarantine, "pack", file), join(objects, "pack", file));
  } catch (error) {
    const isPastLimit = error instanceof GitError && error.message.includes("over limit");
    throw isPastLimit ? new OutputTooLarge(error.message) : error;
  } finally {
    await rm(quarantine, { recursive: true, force: true });
  }
}
