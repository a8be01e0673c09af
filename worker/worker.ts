import type Docker from "dockerode";
import pLimit, { type LimitFunction } from "p-limit";
import type { Core } from "../core/core.ts";
import type { Row } from "../core/database/client.ts";
import { REPOSITORY_WANTED } from "../core/database/wakeups.ts";
import { reclaimJobs, redispatchJobs } from "../core/jobs/leases.ts";
import type { Ticket } from "../core/jobs/queue.ts";
import { every, type Stoppable } from "../core/periodic.ts";
import { keptRandom } from "../core/secrets.ts";
import { runAttempt } from "./attempt.ts";
import { ConflictWatch } from "./conflicts.ts";
import { Repositories } from "./git/repositories.ts";
import { HeldJob } from "./jobs/held-job.ts";
import { SnapshotStore } from "./prepare/snapshot-store.ts";
import { Snapshots } from "./prepare/snapshots.ts";
import { publish } from "./publish/publish.ts";
import { Containers, type EngineFacts } from "./sandbox/containers.ts";
import { plainStock } from "./sandbox/open.ts";
import { Pool } from "./sandbox/pool.ts";

const JOB_SWEEP_MS = 5000;
const DOCKER_SWEEP_MS = 30_000;
const PUBLISH_CONCURRENCY = 4;
const GIBIBYTE = 2 ** 30;

/** What the phases of every job share. */
export interface Worker {
  core: Core;
  engine: EngineFacts;
  repositories: Repositories;
  conflicts: ConflictWatch;
  containers: Containers;
  pool: Pool;
  snapshots: Snapshots;
  store: SnapshotStore;
  /** For set-up and test runs, which use every core they get and fail when they get too few. */
  heavySlots: LimitFunction;
}

const HANDLERS: Record<Row.JobKind, (worker: Worker, job: HeldJob) => Promise<void>> = { attempt: runAttempt, publish };

export async function startWorker(
  core: Core,
  docker: Docker,
  sandboxImage: string,
): Promise<Stoppable & { concurrency: number }> {
  const { config, log, queue } = core;
  const installId = await keptRandom(config.dataDir, "install-id", 8);
  const engine: EngineFacts = await docker.info();
  const containers = new Containers(docker, engine, installId, config, log);
  const heavySlots = pLimit(engine.NCPU);
  const repositories = new Repositories(core);
  const conflicts = new ConflictWatch(core, repositories);
  const store = new SnapshotStore(docker, installId);
  const snapshots = new Snapshots({ core, docker, containers, store, heavySlots, sandboxImage });
  const pool = new Pool(config.poolSize, log);
  const worker: Worker = { core, engine, repositories, conflicts, containers, pool, snapshots, store, heavySlots };

  core.wakeups.on(REPOSITORY_WANTED, (id) => {
    const [newest] = store.of(id);
    pool.want(id, pool.knows(id) || !newest ? undefined : plainStock(worker, newest));
  });

  const held = new Map<HeldJob, Promise<void>>();
  let stopping = false;
  const take = async (ticket: Ticket): Promise<void> => {
    try {
      const job = stopping ? undefined : await HeldJob.claim(core, ticket, installId);
      if (!job) return;
      if (stopping) job.interrupt("stopped");
      held.set(
        job,
        job.perform(() => HANDLERS[ticket.kind](worker, job)),
      );
      await held.get(job)?.finally(() => held.delete(job));
    } catch (err) {
      log.warn({ err }, "a job was dropped, and will be taken up again when its lease ends");
    }
  };
  const sweepJobs = (restartedWorker?: string): Promise<void> =>
    reclaimJobs(core, restartedWorker).then(() => redispatchJobs(core));
  const sweepDocker = (): Promise<void> =>
    containers.sweep().then(() => snapshots.sweep(config.snapshotBudgetMb * 2 ** 20));

  // The data folder is locked, so whatever bears this install's id is left from an earlier life.
  await Promise.all([store.load().then(sweepDocker), sweepJobs(installId)]);
  const concurrency = config.concurrency ?? tasksThatFit(engine.MemTotal);
  const consumers = await Promise.all([
    queue.consume("attempt", concurrency, take),
    queue.consume("publish", PUBLISH_CONCURRENCY, take),
  ]);
  const chores = [
    conflicts,
    pool,
    every(JOB_SWEEP_MS, log, () => sweepJobs()),
    every(DOCKER_SWEEP_MS, log, sweepDocker),
  ];

  return {
    concurrency,
    async stop() {
      stopping = true;
      const closed = consumers.map((consumer) => consumer.close());
      for (const job of held.keys()) job.interrupt("stopped");
      await Promise.allSettled([...held.values(), ...chores.map((chore) => chore.stop())]);
      await Promise.allSettled([containers.removeAll(), ...closed]);
    },
  };
}

/** A gibibyte for each task, after one for the engine itself. Most need far less, and few reach their limit at once. */
function tasksThatFit(memoryBytes: number): number {
  return Math.max(1, Math.floor(memoryBytes / GIBIBYTE) - 1);
}
