// What waits for a person. A push can start the repository's CI, with its secrets, before anyone has read the code.
import type { Core } from "../../core/core.ts";
import type { Row } from "../../core/database/client.ts";
import { Failure, Wait } from "../../core/failure.ts";
import { splitName } from "../../core/github/client.ts";
import { HELD_FOR_REVIEW } from "../../protocol/holds.ts";
import type { Mirror } from "../git/mirror.ts";
import type { HeldJob, RunRow } from "../jobs/held-job.ts";
import { startsOnBranch } from "../prepare/commits.ts";
import { patiently } from "./pull-request.ts";

const WORKFLOWS = ".github/workflows/";
const CI_FOLDERS = [WORKFLOWS, ".github/actions/"];
const MAX_NAMED = 5;

/** Throws unless the result may be pushed now. */
export async function requireConsent(
  { github }: Core,
  mirror: Mirror,
  job: HeldJob,
  result: Row.Result,
): Promise<void> {
  const { run } = job;
  const { repository } = run.task;
  if (result.pushed) return;
  const changedSince = async (from: string, ...folders: string[]): Promise<string[]> =>
    (await mirror.git(["diff-tree", "-r", "-z", "--name-only", from, result.commit ?? from, "--", ...folders]))
      .split("\0")
      .filter(Boolean);

  let ci = repository.kind === "github" ? await changedSince(result.baseCommit, ...CI_FOLDERS) : [];
  let { guarded } = result;
  // What the branch has already needs no second word.
  if ((ci.length || guarded.length) && startsOnBranch(run) && run.startCommit) {
    const fresh = new Set(await changedSince(run.startCommit));
    ci = ci.filter((path) => fresh.has(path));
    guarded = guarded.filter((path) => fresh.has(path));
  }

  const reasons = run.approved ? [] : reasonsToWait(run, ci, guarded);
  if (reasons.length) throw new Wait("publish", reasons.join("\n"));
  const mayChangeWorkflows = (): Promise<boolean> => github.mayChangeWorkflows(repository.name);
  if (
    ci.some((path) => path.startsWith(WORKFLOWS)) &&
    !(await patiently(job, "check its permissions", mayChangeWorkflows))
  ) {
    throw new Failure(
      "workflows_permission",
      `The result changes ${named(ci)}, which needs the Workflows permission. Grant it and retry, or leave the file out in the dashboard.`,
    );
  }
}

/** One word from a person answers them all, so all are told. */
function reasonsToWait({ task, mode }: RunRow, ci: string[], guarded: string[]): string[] {
  const isFirstPush = !task.branch;
  const reasons = [
    isFirstPush &&
      task.previousId &&
      mode === "restate" &&
      "This work conflicted with what someone pushed to its first branch. It can have a branch of its own.",
    isFirstPush &&
      task.sourceCommit &&
      `The result holds the commits of pull request #${task.thread}. Pushed here, they would run in CI with the repository's secrets. Read them first.`,
    ci.length && `The result changes ${named(ci)}, which CI would run with the repository's secrets. Read it first.`,
    guarded.length && `The result changes ${named(guarded)}, which the repository's rules guard. Read it first.`,
  ].filter((reason): reason is string => Boolean(reason));
  const isHeld = task.holdForReview || task.repository.holdForReview;
  return isHeld && !reasons.length ? [HELD_FOR_REVIEW] : reasons;
}

function named(paths: string[]): string {
  const others = paths.length - MAX_NAMED;
  return paths.slice(0, MAX_NAMED).join(", ") + (others > 0 ? ` and ${others} more` : "");
}

/** On a public repository anyone can write text for the agent to read, and so try to steer its code. */
export async function mustHoldCi({ github }: Core, job: HeldJob): Promise<boolean> {
  const { task, ciAllowed } = job.run;
  if (!task.readOutsider || ciAllowed || task.repository.kind !== "github") return false;
  return patiently(job, "see whether the repository is public", async () => {
    const client = await github.client(task.repository.name, "fetch");
    return !(await client.repos.get({ ...splitName(task.repository.name) })).data.private;
  });
}
