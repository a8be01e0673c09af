import { LRUCache } from "lru-cache";
import { MINUTE_MS } from "../../core/deadline.ts";
import { permittedHosts } from "../../core/environments/hosts.ts";
import { Failure } from "../../core/failure.ts";
import { UNAPPROVED } from "../../core/people/submodules.ts";
import { headline } from "../../core/text.ts";
import type { Repository } from "../git/repositories.ts";
import type { HeldJob } from "../jobs/held-job.ts";
import type { Journal } from "../jobs/journal.ts";
import { addPackages, type Packages } from "../packages/private-snapshot.ts";
import type { Reservation } from "../sandbox/pool.ts";
import type { Worker } from "../worker.ts";
import type { Recipe } from "./build-snapshot.ts";
import { type Commits, pinCommits } from "./commits.ts";
import { type Environment, readBareEnvironment, readEnvironment } from "./environment.ts";
import type { Snapshot } from "./snapshot-store.ts";

/** Whom a sandbox is prepared for: a job, or a terminal, which holds no lease and stores nothing. */
export type Client = Pick<HeldJob, "run" | "attempt" | "signal"> & {
  journal: Pick<Journal, "event" | "notice" | "step">;
};

/** All that the later phases of an attempt work from. */
export interface Prepared<For extends Client = HeldJob> {
  worker: Worker;
  job: For;
  repository: Repository;
  commits: Commits;
  environment: Environment;
  snapshot: Snapshot;
  packages: Packages;
  reservation: Reservation | undefined;
}

export async function prepare(worker: Worker, job: HeldJob, reservation?: Reservation): Promise<Prepared> {
  return addPackages({ ...(await prepareFor(worker, job, (repository) => pinCommits(job, repository))), reservation });
}

/** All but the packages that the task has added. */
export async function prepareFor<For extends Client>(
  worker: Worker,
  job: For,
  pin: (repository: Repository) => Promise<Commits>,
): Promise<Omit<Prepared<For>, "packages">> {
  const { run, journal, signal } = job;
  journal.step("Fetching the repository");
  const repository = await worker.repositories.open(run.task.repository);
  for (const result of [run.parent, job.attempt?.result]) {
    if (result) await worker.repositories.restore(repository, result, signal);
  }
  const { db, config } = worker.core;
  const [commits, secrets] = await Promise.all([
    pin(repository),
    db.secret.findMany({
      where: { repositoryId: repository.id },
      select: { name: true, sealed: true },
      orderBy: { name: "asc" },
    }),
  ]);
  const read = run.task.bare ? readBareEnvironment : readEnvironment;
  const wanted = await read(repository.mirror, commits.trustedCommit, run.task.repository.settings);

  journal.step("Setting up the environment");
  const recipe = {
    repository,
    commit: commits.trustedCommit,
    branch: commits.targetBranch,
    environment: wanted,
    secrets,
  };
  const { environment, snapshot } = await snapshotFor(worker, job, recipe);
  for (const warning of snapshot.warnings) journal.notice("warning", warning);
  const allowedHosts = permittedHosts(environment.allowedHosts, config);
  return {
    worker,
    job,
    repository,
    commits,
    environment: { ...environment, allowedHosts },
    snapshot,
    reservation: undefined,
  };
}

/** Why a devcontainer.json would not do, so that not every task finds it out again. */
const unusable = new LRUCache<string, string>({ max: 200, ttl: 60 * MINUTE_MS });

/** A devcontainer.json is written for an editor, and may need sudo or features. So it is tried, and no more. */
async function snapshotFor(
  { snapshots, engineWatch }: Worker,
  job: Client,
  recipe: Recipe,
): Promise<Pick<Prepared, "environment" | "snapshot">> {
  const { repository, environment, secrets } = recipe;
  const { fallback, image, setup, manifests } = environment;
  const key = JSON.stringify([repository.id, image, setup, manifests, secrets]);
  let problem = fallback && unusable.get(key);
  if (!fallback || !problem) {
    const startedAt = Date.now();
    try {
      return { environment, snapshot: await snapshots.acquire(recipe, job) };
    } catch (error) {
      if (!fallback || !(error instanceof Failure)) throw error;
      // These say nothing about the file.
      if (error.code === UNAPPROVED || (await engineWatch.wasDownSince(startedAt))) throw error;
      problem = headline(error.message, 500);
      unusable.set(key, problem);
    }
  }
  job.journal.notice("warning", `The devcontainer.json did not work, so Drydock's own image is used. ${problem}`);
  return { environment: fallback, snapshot: await snapshots.acquire({ ...recipe, environment: fallback }, job) };
}
