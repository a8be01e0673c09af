import { Failure } from "../../core/failure.ts";
import type { Repository } from "../git/repositories.ts";
import type { HeldJob, RunRow } from "../jobs/held-job.ts";

export const AGENT_BRANCH_PREFIX = "drydock/";

export interface Commits {
  /** The branch that the pull request goes to. */
  targetBranch: string;
  /** Where settings, instructions, set-up and the test command come from. */
  trustedCommit: string;
  /** What the diff compares with. */
  baseCommit: string;
  /** The parent of this run's result. */
  startCommit: string;
}

export function pinnedCommits({
  targetBranch,
  trustedCommit,
  baseCommit,
  startCommit,
}: Pick<RunRow, keyof Commits>): Commits | undefined {
  if (!targetBranch || !trustedCommit || !baseCommit || !startCommit) return undefined;
  return { targetBranch, trustedCommit, baseCommit, startCommit };
}

/** Fixes a run's commits. The first attempt to get here chooses for all, and the choice outlives restarts. */
export async function pinCommits(job: HeldJob, repository: Repository): Promise<Commits> {
  const { run, signal } = job;
  const proposed = pinnedCommits(run) ? undefined : await chooseCommits(run, repository, signal);
  const row = proposed
    ? await job.change(async ({ tx }) => {
        const [won] = await tx.run.updateManyAndReturn({ where: { id: run.id, startCommit: null }, data: proposed });
        return won ?? tx.run.findUniqueOrThrow({ where: { id: run.id } });
      })
    : run;
  const pinned = pinnedCommits(row) as Commits;
  if (pinned.startCommit !== proposed?.startCommit) await repository.remote.fetch([pinned.startCommit], signal);
  return pinned;
}

async function chooseCommits(
  { task, parent }: RunRow,
  { mirror, remote }: Repository,
  signal: AbortSignal,
): Promise<Commits> {
  const named = task.base?.replace(/^refs\/(heads|tags)\//, "");
  const refs = [
    named && `refs/heads/${named}`,
    named && `refs/tags/${named}`,
    task.branch && `refs/heads/${task.branch}`,
  ];
  const { defaultBranch, commits } = await remote.list(
    refs.filter((ref) => ref !== undefined && ref !== null),
    signal,
  );
  const [namedBranch, namedTag, ownBranch] = refs.map((ref) => (ref ? commits.get(ref) : undefined));
  const defaultHead = commits.get("HEAD");

  const targetBranch = namedBranch ? named : defaultBranch;
  const targetHead = namedBranch ?? defaultHead;
  if (!targetBranch || !targetHead) {
    throw new Failure(
      "no_default_branch",
      `${task.repository.name} is empty or has no default branch. Push a commit, or name a branch as the base.`,
    );
  }
  const mayBeCommit = named && /^[0-9a-f]{7,40}$/i.test(named) ? named : undefined;
  const wanted = named ? (namedBranch ?? namedTag ?? mayBeCommit) : defaultHead;
  await remote.fetch(
    [wanted, targetHead, defaultHead, ownBranch].filter((commit) => commit !== undefined),
    signal,
  );

  let baseCommit = parent?.commit
    ? parent.baseCommit
    : wanted === targetHead
      ? wanted
      : wanted && (await mirror.resolve(wanted));
  if (!baseCommit) {
    throw new Failure(
      "base_not_found",
      `${task.repository.name} has no branch, tag or commit "${task.base}". Check the base.`,
    );
  }
  // People may have pushed to the task's branch, so that comes first, unless there is work that never reached it.
  const unpublished = parent?.commit !== task.pushedCommit ? parent?.commit : undefined;
  const startCommit = unpublished ?? ownBranch ?? parent?.commit ?? baseCommit;
  // If they merged the target in, its commits are not this task's changes.
  const mergeBase = await mirror.mergeBase(startCommit, targetHead);
  if (mergeBase && (await mirror.isAncestor(baseCommit, mergeBase))) baseCommit = mergeBase;

  const trustedHead = targetBranch.startsWith(AGENT_BRANCH_PREFIX) ? defaultHead : targetHead;
  const trustedCommit =
    trustedHead === targetHead ? mergeBase : trustedHead && (await mirror.mergeBase(startCommit, trustedHead));
  if (!trustedCommit) {
    throw new Failure(
      "base_unrelated",
      `The base shares no history with ${defaultBranch ?? targetBranch}. Name a branch as the base.`,
    );
  }
  return { targetBranch, trustedCommit, baseCommit, startCommit };
}
