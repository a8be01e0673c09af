import type { Core } from "../../core/core.ts";
import type { Row } from "../../core/database/client.ts";
import { Failure } from "../../core/failure.ts";
import { splitName } from "../../core/github/client.ts";
import { addWrite } from "../../core/github/outbox.ts";
import { choicesOf, createTask } from "../../core/tasks/submit.ts";
import type { HeldJob } from "../jobs/held-job.ts";
import type { Worker } from "../worker.ts";
import { describe } from "./description.ts";
import { mustHoldCi, requireConsent } from "./holds.ts";
import { ensurePullRequest, patiently } from "./pull-request.ts";
import { BranchConflict, branchFor, pushForward } from "./push.ts";

const REPLAYED =
  "Someone pushed to the branch while the agent worked. Its change was put on top, but was tested without theirs.";

/** Pushes a run's stored result and opens its pull request. Safe to repeat from any point. */
export async function publish({ core, repositories }: Worker, job: HeldJob): Promise<void> {
  const { task, selected, parent } = job.run;
  if (!selected?.commit) throw new Error("Only a run with a commit is published.");
  const branch = task.branch ?? branchFor(task);

  job.journal.step(`Pushing ${branch}`);
  const repository = await repositories.open(task.repository);
  await repositories.restore(repository, selected, job.signal);
  await requireConsent(core, repository.mirror, job, selected);
  await requireOpenPull(core, job);
  await repository.remote.pushLfs(selected.lfsIds, job.signal);
  const holdCi = await mustHoldCi(core, job);
  const push = { commit: selected.commit, baseCommit: selected.baseCommit, branch, holdCi };
  const { head, isAsTested, previousHead } = await pushForward(job, repository, core.config, push).catch(
    async (error: unknown) => {
      if (!(error instanceof BranchConflict)) throw error;
      const linked = await keepAsLinkedTask(core, job, selected);
      await job.change((change) => change.update({ resultId: parent?.pushed ? parent.id : null }));
      throw new Failure(
        "branch_conflict",
        `Someone pushed to ${branch} while the agent worked, and the changes conflict. Nothing was overwritten, and the work is kept as task ${linked}. Retry to redo the request on the branch as it is now.`,
      );
    },
  );

  const result = {
    ...selected,
    warnings: [...new Set([...selected.warnings, ...(isAsTested || selected.pushed ? [] : [REPLAYED])])],
  };
  const personPushed = task.personPushed || (previousHead !== undefined && previousHead !== task.pushedHead);
  await job.change((change) => change.update({ branch, pushedHead: head, personPushed, ciHeld: holdCi }));

  const onGitHub = task.repository.kind === "github";
  // A person's own pull request keeps its description. The proof goes into the status comment.
  const isTheirs = task.pullNumber !== null && task.pullNumber === task.thread;
  const pull = onGitHub && !isTheirs ? await openPullRequest(core, job, result, branch, holdCi) : undefined;
  await job.change(async (change) => {
    await change.tx.result.update({
      where: { id: result.id },
      data: { pushed: true, warnings: result.warnings },
      select: { id: true },
    });
    if (pull)
      await change.update({
        pullNumber: pull.number,
        pullRequestUrl: pull.html_url,
        pullState: change.task.pullState ?? "open",
      });
    if (onGitHub && isAsTested) await addWrite(change.tx, { type: "check", resultId: result.id, commit: head });
    change.emit({ type: "published", branch, pullRequestUrl: change.task.pullRequestUrl });
  });
}

/** The news that it was closed may still be on its way, and a push would bring a deleted branch back. */
async function requireOpenPull({ github }: Core, job: HeldJob): Promise<void> {
  const { pullNumber, repository } = job.run.task;
  if (pullNumber === null) return;
  const { data } = await patiently(job, "read the pull request", async () =>
    (await github.client(repository.name, "publish")).pulls.get({
      ...splitName(repository.name),
      pull_number: pullNumber,
    }),
  );
  if (data.state === "open") return;
  const pullState = data.merged_at ? "merged" : "closed";
  await job.change((change) => change.update({ pullState }));
  throw new Failure(
    "pull_closed",
    `The pull request was ${pullState} before this work was pushed. Its diff is kept. Send the request again for a new pull request.`,
  );
}

async function openPullRequest(
  core: Core,
  job: HeldJob,
  result: Row.Result,
  head: string,
  ciHeld: boolean,
): ReturnType<typeof ensurePullRequest> {
  const { task, targetBranch } = job.run;
  const { name } = task.repository;
  if (!(await core.github.isConnected())) {
    throw new Failure(
      "github_not_connected",
      `The branch ${head} is pushed, but a pull request needs GitHub to be connected. Do that in Settings, then retry.`,
    );
  }
  job.journal.step("Opening the pull request");
  const wanted = {
    ...splitName(name),
    head,
    base: targetBranch ?? "",
    ...(await describe(core, task, result, ciHeld)),
  };
  return patiently(job, "open the pull request", async () =>
    ensurePullRequest(job, await core.github.client(name, "publish"), wanted),
  );
}

function keepAsLinkedTask(core: Core, { run }: HeldJob, result: Row.Result): Promise<string> {
  const { id, userId, repositoryId, title, model, readOutsider } = run.task;
  return createTask(core, userId, {
    task: {
      ...choicesOf(run.task),
      repositoryId,
      base: run.targetBranch,
      title,
      model,
      readOutsider,
      previousId: id,
      idempotencyKey: `conflict-${run.id}`,
    },
    message: {
      text: "This work conflicted with what someone pushed to its branch, so it goes on as a task of its own.",
      subject: title,
    },
    plan: { mode: "restate", parentId: result.id },
  });
}
