import { buffer } from "node:stream/consumers";
import type { Row } from "../../core/database/client.ts";
import { Failure } from "../../core/failure.ts";
import { GitError, OutputTooLarge } from "../git/git.ts";
import type { Prepared } from "../prepare/prepare.ts";
import { type Channel, DownloadTooLarge } from "../sandbox/channel.ts";
import { commitResult } from "./commit.ts";
import { type Diff, diffCommits } from "./diff.ts";

const MAX_OBJECT_BYTES = 100 << 20;
const MAX_PATCH_BYTES = 200 << 20;
const MAX_FILES = 100_000;

export interface Collected {
  /** Null if the task has changed nothing so far. */
  commit: string | null;
  diff: Diff;
  bundle: Buffer;
  warnings: string[];
  leftOut: string[];
  leftOutPatch: Buffer;
}

interface Occasion {
  /** What this attempt stored before. Its commit is kept if the files are still the same. */
  previous: Row.Result | null;
  /** The agent was cut short, so what it left running is stopped first. */
  interrupted: boolean;
}

/** Takes the agent's work out of its sandbox as git objects. Only a tree is taken: the worker makes the commit. */
export async function collect(
  prepared: Prepared,
  channel: Channel,
  { previous, interrupted }: Occasion,
): Promise<Collected> {
  const { mirror } = prepared.repository;
  const { baseCommit, startCommit } = prepared.commits;
  const known = [startCommit, ...(previous?.commit ? [previous.commit] : [])];
  try {
    const [{ tree, warnings, leftOut }, knownTrees] = await Promise.all([
      channel.call("capture", { stopProcesses: interrupted }),
      mirror.git(["rev-parse", ...known.map((commit) => `${commit}^{tree}`)]),
    ]);
    const commit = known[knownTrees.split("\n").indexOf(tree)] ?? (await commitTree(prepared, channel, tree));
    const changed = commit !== baseCommit;
    const [diff, bundle, leftOutPatch] = await Promise.all([
      changed ? diffCommits(mirror, baseCommit, commit, MAX_PATCH_BYTES) : { patch: Buffer.alloc(0), files: [] },
      changed ? mirror.bundle(baseCommit, commit, MAX_PATCH_BYTES) : Buffer.alloc(0),
      leftOut.length ? channel.download("left-out", MAX_PATCH_BYTES, buffer) : Buffer.alloc(0),
    ]);
    if (diff.files.length > MAX_FILES) throw new OutputTooLarge();
    return { commit: changed ? commit : null, diff, bundle, warnings, leftOut, leftOutPatch };
  } catch (error) {
    if (!(error instanceof DownloadTooLarge || error instanceof OutputTooLarge)) throw error;
    const limits = `${MAX_OBJECT_BYTES >> 20} MB of objects, ${MAX_PATCH_BYTES >> 20} MB of patch and ${MAX_FILES} files`;
    throw new Failure(
      "result_too_large",
      `The result is past the limits of ${limits}. Put generated files in .gitignore, then retry.`,
    );
  }
}

/** Takes the tree's objects into the mirror, and commits it. */
async function commitTree(prepared: Prepared, channel: Channel, tree: string): Promise<string> {
  const { mirror } = prepared.repository;
  try {
    // `--strict` refuses malformed objects, paths under `.git`, and links to objects that are missing.
    await channel.download("result", MAX_OBJECT_BYTES, (input) =>
      mirror.git(["index-pack", "--stdin", "--strict"], { input }),
    );
    return await commitResult(prepared, tree);
  } catch (error) {
    throw error instanceof GitError
      ? new Failure("result_invalid", `Git refused the agent's files: ${error.message}`)
      : error;
  }
}
