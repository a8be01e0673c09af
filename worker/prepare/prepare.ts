import type { Repository } from "../git/repositories.ts";
import type { HeldJob } from "../jobs/held-job.ts";
import type { Worker } from "../worker.ts";
import { type Commits, pinCommits } from "./commits.ts";
import { type Environment, readEnvironment } from "./environment.ts";
import type { Snapshot } from "./snapshots.ts";

/** All that the later phases of an attempt work from. */
export interface Prepared {
  worker: Worker;
  job: HeldJob;
  repository: Repository;
  commits: Commits;
  environment: Environment;
  snapshot: Snapshot;
}

export async function prepare(worker: Worker, job: HeldJob): Promise<Prepared> {
  const { run, journal, signal } = job;
  journal.step("Fetching the repository");
  const repository = await worker.repositories.open(run.task.repository);
  for (const result of [run.parent, job.attempt?.result]) {
    if (result) await worker.repositories.restore(repository, result, signal);
  }
  const commits = await pinCommits(job, repository);
  const environment = await readEnvironment(repository.mirror, commits.trustedCommit);

  journal.step("Setting up the environment");
  const recipe = { repository, commit: commits.trustedCommit, branch: commits.targetBranch, environment };
  const snapshot = await worker.snapshots.acquire(recipe, job);
  for (const warning of snapshot.warnings) journal.notice("warning", warning);
  return { worker, job, repository, commits, environment, snapshot };
}
