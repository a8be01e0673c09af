// What waits for a person. A push can start the repository's CI, with its secrets, before anyone has read the code.
import type { Core } from "../../core/core.ts";
import type { Row } from "../../core/database/client.ts";
import { Failure, Wait } from "../../core/failure.ts";
import { splitName } from "../../core/github/client.ts";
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
  const { task, approved } = run;
  if (result.pushed) return;
  if (!approved && !task.branch && task.previousId && run.mode === "restate") {
    throw new Wait(
      "publish",
      "This work conflicted with what someone pushed to its first branch. It can have a branch of its own.",
    );
  }

  const paths = task.repository.kind === "github" ? await ciChanges(mirror, run, result) : [];
  const named = paths.slice(0, MAX_NAMED).join(", ");
  if (!approved && paths.length)
    throw new Wait(
      "publish",
      `The result changes ${named}, which CI would run with the repository's secrets. Read it first.`,
    );
  if (!approved && task.sourceCommit && !task.branch) {
    throw new Wait(
      "publish",
      `The result holds the commits of pull request #${task.thread}. Pushed here, they would run in CI with the repository's secrets. Read them first.`,
    );
  }
  if (!approved && (task.holdForReview || task.repository.holdForReview))
    throw new Wait("publish", "The result waits for your review. Nothing of it has been pushed.");
  const mayChangeWorkflows = (): Promise<boolean> => github.mayChangeWorkflows(task.repository.name);
  if (
    paths.some((path) => path.startsWith(WORKFLOWS)) &&
    !(await patiently(job, "check its permissions", mayChangeWorkflows))
  ) {
    throw new Failure(
      "workflows_permission",
      `The result changes ${named}, which needs the Workflows permission. Grant it and retry, or leave the file out in the dashboard.`,
    );
  }
}

/** The CI files that differ both from the base and from what the branch has already. */
async function ciChanges(mirror: Mirror, run: RunRow, { baseCommit, commit }: Row.Result): Promise<string[]> {
  const changedSince = async (from: string): Promise<string[]> =>
    (await mirror.git(["diff-tree", "-r", "-z", "--name-only", from, commit ?? from, "--", ...CI_FOLDERS]))
      .split("\0")
      .filter(Boolean);
  const paths = await changedSince(baseCommit);
  if (!paths.length || !startsOnBranch(run) || !run.startCommit) return paths;
  const fresh = await changedSince(run.startCommit);
  return paths.filter((path) => fresh.includes(path));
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
