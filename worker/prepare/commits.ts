import type { Row } from "../../core/database/client.ts";
import { Failure } from "../../core/failure.ts";
import type { TaskChange } from "../../core/tasks/change.ts";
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
  /** The first parent of this run's result. */
  startCommit: string;
}

/** The remote as it is now, as far as one task is concerned. */
interface Heads {
  targetBranch: string;
  target: string;
  /** The default branch's, unless the submitter named another that can be trusted. */
  trusted: string | undefined;
  /** What the submitter named as the base, or else the target. */
  named: string | undefined;
  ownBranch: string | undefined;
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
  const { thread, sourceCommit } = run.task;
  if (thread && sourceCommit) await repository.remote.fetchPull(thread, sourceCommit, signal);

  const proposed = pinnedCommits(run)
    ? undefined
    : await chooseCommits(run, repository, await readHeads(run, repository, signal));
  const pin = async ({ tx }: TaskChange): Promise<Row.Run> => {
    const [won] = await tx.run.updateManyAndReturn({ where: { id: run.id, startCommit: null }, data: { ...proposed } });
    return won ?? tx.run.findUniqueOrThrow({ where: { id: run.id } });
  };
  // A lone attempt has nobody to agree with.
  if (proposed && run.attempts.length === 1) {
    job.changeLater(pin);
    return proposed;
  }
  const row = proposed ? await job.change(pin) : run;
  const pinned = pinnedCommits(row) as Commits;
  if (JSON.stringify(pinned) !== JSON.stringify(proposed))
    await repository.remote.fetch([pinned.startCommit, pinned.baseCommit], signal);
  return pinned;
}

async function readHeads({ task }: RunRow, { mirror, remote }: Repository, signal: AbortSignal): Promise<Heads> {
  const name = task.base?.replace(/^refs\/(heads|tags)\//, "");
  const refs = [name && `refs/heads/${name}`, name && `refs/tags/${name}`, task.branch && `refs/heads/${task.branch}`];
  const { defaultBranch, commits } = await remote.list(
    refs.filter((ref) => typeof ref === "string"),
    signal,
  );
  const [namedBranch, namedTag, ownBranch] = refs.map((ref) => (ref ? commits.get(ref) : undefined));
  const defaultHead = commits.get("HEAD");

  const [targetBranch, target] = namedBranch ? [name, namedBranch] : [defaultBranch, defaultHead];
  if (!targetBranch || !target) {
    throw new Failure(
      "no_default_branch",
      `${task.repository.name} is empty or has no default branch. Push a commit, or name a branch as the base.`,
    );
  }
  const wanted = name ? (namedBranch ?? namedTag ?? /^[0-9a-f]{7,40}$/i.exec(name)?.[0]) : target;
  await remote.fetch(
    [wanted, target, defaultHead, ownBranch].filter((commit) => commit !== undefined),
    signal,
  );
  // A pull request's base was chosen by its author, and an agent's branch holds an agent's code.
  const isTrusted = task.thread === null && !targetBranch.startsWith(AGENT_BRANCH_PREFIX);
  const named = wanted === target ? target : wanted && (await mirror.resolve(wanted));
  return { targetBranch, target, trusted: isTrusted ? target : defaultHead, named, ownBranch };
}

async function chooseCommits(run: RunRow, { mirror }: Repository, heads: Heads): Promise<Commits> {
  const { task, parent, mergeTarget, mode } = run;
  const earlierBase = parent?.commit ? parent.baseCommit : undefined;
  const origin = earlierBase ?? heads.named;
  if (!origin)
    throw new Failure(
      "base_not_found",
      `${task.repository.name} has no branch, tag or commit "${task.base}". Check the base.`,
    );

  const built = mode === "restate" ? await replacedCommit(run, mirror, heads) : continuedCommit(run, heads);
  const startCommit = built ?? task.sourceCommit ?? origin;

  // The target's commits are not this task's changes, also where someone has merged them in.
  const mergeBase = mergeTarget ? heads.target : await mirror.mergeBase(startCommit, heads.target);
  const joinsPull = !earlierBase && startCommit !== origin;
  const baseCommit =
    mergeBase && (mergeTarget || joinsPull || (await mirror.isAncestor(origin, mergeBase))) ? mergeBase : origin;

  const trustedCommit =
    heads.trusted === heads.target && baseCommit === mergeBase
      ? mergeBase
      : heads.trusted && (await mirror.mergeBase(baseCommit, heads.trusted));
  if (!trustedCommit || (joinsPull && !mergeBase)) {
    throw new Failure(
      "base_unrelated",
      "The base shares no history with the default branch. Name a branch as the base.",
    );
  }
  return { targetBranch: heads.targetBranch, trustedCommit, baseCommit, startCommit };
}

/** People may have pushed to the task's branch, so that comes first, unless there is work that never reached it. */
function continuedCommit({ parent }: RunRow, { ownBranch }: Heads): string | undefined {
  return (parent?.pushed ? undefined : parent?.commit) ?? ownBranch ?? parent?.commit ?? undefined;
}

/** A restated result goes on the branch's head if it replaces something there, or else on what the branch has of it. */
async function replacedCommit(
  { parent, replaces }: RunRow,
  mirror: Repository["mirror"],
  { ownBranch }: Heads,
): Promise<string | undefined> {
  if (!ownBranch || !parent?.commit) return undefined;
  return replaces || parent.pushed ? ownBranch : mirror.mergeBase(ownBranch, parent.commit);
}

/** Whether the run's start was on the task's branch, and not work that never reached it. */
export function startsOnBranch({ task, parent, mode }: RunRow): boolean {
  return task.branch !== null && (mode === "restate" || !parent?.commit || parent.pushed);
}
