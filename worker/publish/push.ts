import type { Config } from "../../core/config.ts";
import type { Row } from "../../core/database/client.ts";
import { Failure } from "../../core/failure.ts";
import { SKIP_CHECKS, writeCommit } from "../git/commit.ts";
import { mergeCommits } from "../git/merge.ts";
import type { Mirror } from "../git/mirror.ts";
import type { Repository } from "../git/repositories.ts";
import type { HeldJob, RunRow } from "../jobs/held-job.ts";
import { AGENT_BRANCH_PREFIX, startsOnBranch } from "../prepare/commits.ts";

const MAX_TRIES = 5;
const SLUG_WORDS = 6;

export function branchFor({ id, title }: Row.Task): string {
  const words =
    title
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .toLowerCase()
      .match(/[a-z\d]+/g) ?? [];
  const slug = words.slice(0, SLUG_WORDS).join("-").slice(0, 40).replace(/-$/, "");
  return `${AGENT_BRANCH_PREFIX}${slug && `${slug}-`}${id.slice(0, 8)}`;
}

export interface Push {
  commit: string;
  baseCommit: string;
  branch: string;
  holdCi: boolean;
}

export interface Pushed {
  head: string;
  /** Whether the head's files are the result's. They are not if someone has pushed in the meantime. */
  isAsTested: boolean;
  /** Where the branch was, if this moved it. */
  previousHead: string | undefined;
}

export class BranchConflict extends Error {}

/** Gets a commit's changes onto a branch, which only ever moves forward. Doing it twice changes nothing. */
export async function pushForward(
  job: HeldJob,
  { mirror, remote }: Repository,
  config: Config,
  push: Push,
): Promise<Pushed> {
  const { commit, branch } = push;
  const ref = `refs/heads/${branch}`;
  // A first push expects no branch. If there is one after all, the push says so and the next try looks.
  let head: string | undefined;
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    if (tries || job.run.task.branch) head = (await remote.list([ref], job.signal)).commits.get(ref);
    if (head) await remote.fetch([head], job.signal);
    const tip = head ? await onTopOf(mirror, config, job.run, head, commit) : commit;
    const next = push.holdCi || head === tip ? await withCiGate(mirror, config, tip, push) : tip;
    const isAsTested = tip === commit || (await mirror.resolve(tip, "tree")) === (await mirror.resolve(commit, "tree"));
    if (next === head) return { head, isAsTested, previousHead: undefined };
    await job.confirm();
    if (await remote.push(next, branch, head, job.signal)) return { head: next, isAsTested, previousHead: head };
  }
  throw new Failure("branch_busy", `The branch ${branch} kept moving while Drydock pushed to it. Retry.`);
}

/** A commit that has `head` behind it and holds the changes of `commit`. */
async function onTopOf(mirror: Mirror, config: Config, run: RunRow, head: string, commit: string): Promise<string> {
  const shared = await mirror.mergeBase(head, commit);
  if (run.selected?.pushed || shared === commit) return head;
  // After a force-push, the result's history would bring back the very commits that someone removed.
  const builtOn = startsOnBranch(run) ? run.startCommit : run.task.pushedHead;
  if (builtOn && (await mirror.resolve(builtOn)) && !(await mirror.isAncestor(builtOn, head)))
    throw new BranchConflict();
  if (shared === head) return commit;

  const { tree, isClean } = await mergeCommits(mirror, head, commit);
  if (!isClean) throw new BranchConflict();
  if (tree === (await mirror.resolve(head, "tree"))) return head;
  const [parentLine = "", subject = "", ...trailers] = (
    await mirror.git(["log", "-1", "--format=%P%n%s%n%(trailers:key=Co-authored-by)", commit])
  ).split("\n");
  return await writeCommit(mirror, config, {
    tree,
    parents: [head, ...parentLine.split(" ").slice(1)],
    subject,
    trailers,
  });
}

/**
 * Holds or frees CI with a commit that changes no file: GitHub runs no checks while the head's message ends in a trailer.
 * It has two parents because GitHub leaves merge commits out of a squash's message and out of a rebase,
 * so the trailer does not reach the default branch.
 */
async function withCiGate(mirror: Mirror, config: Config, tip: string, { holdCi, baseCommit }: Push): Promise<string> {
  const [tree = "", ...message] = (await mirror.git(["log", "-1", "--format=%T%n%B", tip])).split("\n");
  if (holdCi === (message.at(-1) === SKIP_CHECKS)) return tip;
  const subject = holdCi ? "Hold CI until a maintainer has read the change" : "Let CI run";
  return writeCommit(mirror, config, { tree, parents: [tip, baseCommit], subject, skipChecks: holdCi });
}
