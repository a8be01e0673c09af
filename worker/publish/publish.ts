import { taskUrl } from "../../core/config.ts";
import type { Core } from "../../core/core.ts";
import type { Row } from "../../core/database/client.ts";
import { splitName } from "../../core/github/client.ts";
import { disarm } from "../../core/github/markdown.ts";
import { proofOf } from "../../core/tasks/proof.ts";
import type { HeldJob } from "../jobs/held-job.ts";
import { endOfTestLog } from "../verify/feedback.ts";
import type { Worker } from "../worker.ts";
import { describe, LOG_EXCERPT_LENGTH } from "./description.ts";
import { ensurePullRequest } from "./pull-request.ts";
import { branchFor, pushForward } from "./push.ts";

const REPLAYED =
  "Someone pushed to the branch while the agent worked. Its change was put on top, but was tested without theirs.";
const MAX_SUMMARIES = 20;

/** Pushes a run's stored result and opens its pull request. Safe to repeat from any point. */
export async function publish({ core, repositories }: Worker, job: HeldJob): Promise<void> {
  const { task, selected, targetBranch } = job.run;
  if (!selected?.commit || !targetBranch) throw new Error("Only a run with a commit is published.");
  const { commit } = selected;
  const branch = task.branch ?? branchFor(task);

  job.journal.step(`Pushing ${branch}`);
  const repository = await repositories.open(task.repository);
  await repositories.restore(repository, selected, job.signal);
  const replayed = await pushForward(job, repository, commit, branch);
  const warnings = [...new Set([...selected.warnings, ...(replayed ? [REPLAYED] : [])])];
  await job.change(async (change) => {
    if (replayed) await change.tx.result.update({ where: { id: selected.id }, data: { warnings } });
    await change.update({ branch });
  });

  let pullRequestUrl: string | null = null;
  if (task.repository.kind === "github") {
    job.journal.step("Opening the pull request");
    const body = await descriptionOf(core, task, { ...selected, warnings }, commit);
    const wanted = {
      ...splitName(task.repository.name),
      head: branch,
      base: targetBranch,
      title: disarm(task.title),
      body,
    };
    pullRequestUrl = await ensurePullRequest(job, await core.github.client(), wanted);
  }
  await job.change(async (change) => {
    await change.update({ pushedCommit: commit, pullRequestUrl });
    change.emit({ type: "published", branch, pullRequestUrl });
  });
}

async function descriptionOf(
  { db, config }: Core,
  task: Row.Task,
  result: Row.Result,
  commit: string,
): Promise<string> {
  const runs = await db.run.findMany({
    where: { taskId: task.id },
    include: { selected: true },
    orderBy: { id: "asc" },
  });
  const summaries = runs.flatMap(({ selected, startCommit, completed }) => {
    const counts = selected?.id === result.id || (completed && selected?.commit && selected.commit !== startCommit);
    return selected && counts ? [selected.summary] : [];
  });
  return describe({
    summaries: summaries.filter((_, index) => index === 0 || index > summaries.length - MAX_SUMMARIES),
    commit,
    proof: proofOf(result),
    logExcerpt: await endOfTestLog(db, result, LOG_EXCERPT_LENGTH),
    taskUrl: taskUrl(config, task.id),
  });
}
