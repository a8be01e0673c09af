import { setTimeout as sleep } from "node:timers/promises";
import type Docker from "dockerode";
import pLimit, { type LimitFunction } from "p-limit";
import type { Core } from "../core/core.ts";
import { REPOSITORY_WANTED } from "../core/database/wakeups.ts";
import { admitJobs, hasLimits } from "../core/jobs/admission.ts";
import { reclaimJobs } from "../core/jobs/leases.ts";
import { type Stoppable, together } from "../core/periodic.ts";
import { keptRandom } from "../core/secrets.ts";
import { runAttempt } from "./attempt.ts";
import { ConflictWatch } from "./conflicts.ts";
import { Capacity } from "./fleet/capacity.ts";
import { EngineWatch } from "./fleet/engine-watch.ts";
import { startHousekeeping, sweepDocker } from "./fleet/housekeeping.ts";
import { Intake } from "./fleet/intake.ts";
import { announce, listen, measure } from "./fleet/presence.ts";
import type { Tracing } from "./fleet/tracing.ts";
import { Turnstile } from "./fleet/turnstile.ts";
import { Repositories } from "./git/repositories.ts";
import { SnapshotRegistry } from "./prepare/registry.ts";
import { SnapshotStore } from "./prepare/snapshot-store.ts";
import { Snapshots } from "./prepare/snapshots.ts";
import { publish } from "./publish/publish.ts";
import { Containers, type EngineFacts } from "./sandbox/containers.ts";
import { plainStock } from "./sandbox/open.ts";
import { Pool } from "./sandbox/pool.ts";
import { serveTerminals } from "./terminal/terminals.ts";

const PUBLISH_CONCURRENCY = 4;
const YIELD_MS = 500;

/** What the phases of every job share. */
export interface Worker {
  /** Kept in its data folder. It is the label on its containers and images. */
  id: string;
  core: Core;
  docker: Docker;
  engine: EngineFacts;
  engineWatch: EngineWatch;
  capacity: Capacity;
  repositories: Repositories;
  conflicts: ConflictWatch;
  containers: Containers;
  pool: Pool;
  snapshots: Snapshots;
  store: SnapshotStore;
  registry: SnapshotRegistry | undefined;
  tracing: Tracing | undefined;
  /** For set-up and test runs, which use every core they get and fail when they get too few. */
  heavySlots: LimitFunction;
  /** For collecting and storing work, which many agents may come to at the same moment. */
  storing: Turnstile;
}

export interface RunningWorker extends Stoppable {
  concurrency: number;
  /** Takes no more work, and waits for the work that it has. */
  drain(): Promise<unknown>;
}

export async function startWorker(core: Core, docker: Docker, sandboxImage: string): Promise<RunningWorker> {
  const { config, queue } = core;
  const worker = await assemble(core, docker, sandboxImage);
  const { id, capacity, conflicts, containers, engineWatch, pool, registry, store, tracing } = worker;

  core.wakeups.on(REPOSITORY_WANTED, (repositoryId) => {
    const [newest] = store.of(repositoryId);
    pool.want(repositoryId, pool.knows(repositoryId) || !newest ? undefined : plainStock(worker, newest));
  });

  // The data folder is locked, so whatever bears this worker's id is left from an earlier life.
  const [attemptInlet, publishInlet] = await Promise.all([
    queue.inlet("attempt"),
    queue.inlet("publish"),
    store.load().then(() => sweepDocker(worker)),
    reclaimJobs(core, id).then(() => queue.flush()),
  ]);
  const attempts = new Intake(worker, attemptInlet, {
    obstacle: (running) => (engineWatch.isUp ? capacity.obstacle(running) : "no_docker"),
    // A task that could not start here yet is left in the queue, where another worker may take it.
    breathe: () => (capacity.shouldYield ? sleep(YIELD_MS) : containers.starting.lineHasMoved()),
    perform: (job) => runAttempt(worker, job),
    afterwards: () => void (hasLimits(config) && admitJobs(core)),
  });
  const publishing = new Intake(worker, publishInlet, {
    obstacle: (running) => (running < PUBLISH_CONCURRENCY ? undefined : "full"),
    perform: (job) => publish(worker, job),
  });
  const isNeeded = (repositoryId: string): boolean =>
    [...attempts.held, ...publishing.held].some(({ run }) => run.task.repositoryId === repositoryId);
  const chores = together(conflicts, pool, serveTerminals(worker), startHousekeeping(worker, isNeeded));

  measure(worker, attempts);
  const port = config.workerPort ? await listen(config.host, config.workerPort, attempts) : undefined;
  const presence = await announce(worker, attempts);
  // Last, so that a worker that cannot start takes no job with it.
  for (const intake of [attempts, publishing]) intake.open();

  return {
    concurrency: capacity.slots,
    // Publishing goes on to the end, so that the last results need no other worker.
    drain: () => attempts.drain().then(() => publishing.drain()),
    async stop() {
      await Promise.allSettled([attempts, publishing, chores, registry].map((part) => part?.stop()));
      const last = [presence, port, engineWatch, tracing].map((part) => part?.stop());
      await Promise.allSettled([containers.removeAll(), ...last]);
    },
  };
}

async function assemble(core: Core, docker: Docker, sandboxImage: string): Promise<Worker> {
  const { config, log } = core;
  const { OTEL_EXPORTER_OTLP_ENDPOINT, OTEL_EXPORTER_OTLP_TRACES_ENDPOINT } = process.env;
  const isTraced = Boolean(OTEL_EXPORTER_OTLP_ENDPOINT || OTEL_EXPORTER_OTLP_TRACES_ENDPOINT);
  const id = await keptRandom(config.dataDir, "install-id", 8);
  const engine: EngineFacts = await docker.info();
  const { Architecture, RepoTags } = await docker.getImage(sandboxImage).inspect();
  const sandboxVersion = `${RepoTags.toSorted()[0] ?? sandboxImage} ${Architecture}`;

  const containers = new Containers(docker, engine, id, config, log);
  const heavySlots = pLimit(engine.NCPU);
  const repositories = new Repositories(core);
  const store = new SnapshotStore(docker, id);
  const parts = { id, core, docker, engine, containers, heavySlots, repositories, store };
  const registry = config.snapshotRegistry ? new SnapshotRegistry(config.snapshotRegistry, parts) : undefined;
  return {
    ...parts,
    registry,
    tracing: isTraced ? (await import("./fleet/tracing.ts")).startTracing() : undefined,
    storing: new Turnstile(2 * engine.NCPU),
    engineWatch: new EngineWatch(docker),
    capacity: new Capacity(config, engine, heavySlots),
    conflicts: new ConflictWatch(core, repositories),
    snapshots: new Snapshots({ ...parts, registry, sandboxImage, sandboxVersion }),
    pool: new Pool(config.poolSize, log),
  };
}
