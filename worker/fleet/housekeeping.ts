// Keeps a worker's caches within their budgets, and removes what it, or a worker that is gone, left on its engine.
// What bears the label of a living worker, or of another install, is never touched.
import { MINUTE_MS } from "../../core/deadline.ts";
import { departedWorkers } from "../../core/jobs/workers.ts";
import { every, type Stoppable, together } from "../../core/periodic.ts";
import { SnapshotStore } from "../prepare/snapshot-store.ts";
import { INSTALL_LABEL } from "../sandbox/containers.ts";
import { MEBIBYTE } from "../sandbox/specification.ts";
import type { Worker } from "../worker.ts";

const DISK_SWEEP_MS = 5 * MINUTE_MS;
const DAY_SECONDS = 86_400;
const REMEMBERED_DAYS = 30;

export function startHousekeeping(worker: Worker, isNeeded: (repositoryId: string) => boolean): Stoppable {
  const { core, capacity, repositories } = worker;
  const { config, log } = core;
  const sweepDisk = async (): Promise<void> => {
    await repositories.shelf.sweep(capacity.isDiskLow ? 0 : config.mirrorBudgetMb * MEBIBYTE, isNeeded);
    await repositories.shelf.removeStaleLocks();
    await removeOrphanedSnapshots(worker);
  };
  return together(
    every(config.leaseSeconds * 1000, log, () => sweepDocker(worker).then(() => removeOrphanedContainers(worker))),
    every(DISK_SWEEP_MS, log, sweepDisk, { atOnce: true }),
  );
}

export async function sweepDocker({ core, capacity, containers, pool, snapshots }: Worker): Promise<void> {
  await containers.sweep();
  if (capacity.isDiskLow) await pool.clear();
  await snapshots.sweep(capacity.isDiskLow ? 0 : core.config.snapshotBudgetMb * MEBIBYTE);
}

/** After two leases their jobs have gone to others. A frozen worker's containers would run on until it wakes. */
async function removeOrphanedContainers({ id, core, docker }: Worker): Promise<void> {
  const departed = (await departedWorkers(core, 2 * core.config.leaseSeconds)).filter((other) => other !== id);
  if (!departed.length) return;
  for (const { Id, Labels } of await docker.listContainers({ all: true, filters: { label: [INSTALL_LABEL] } })) {
    // Every other worker on this engine is removing it too.
    if (departed.includes(Labels[INSTALL_LABEL] ?? ""))
      await docker
        .getContainer(Id)
        .remove({ force: true, v: true })
        .catch(() => {});
  }
}

async function removeOrphanedSnapshots({ id, core, docker }: Worker): Promise<void> {
  for (const other of await departedWorkers(core, DAY_SECONDS)) {
    if (other === id) continue;
    const store = new SnapshotStore(docker, other);
    await store.load();
    await store.sweep(0);
  }
  await core.db.worker.deleteMany({
    where: { seenAt: { lt: new Date(Date.now() - REMEMBERED_DAYS * DAY_SECONDS * 1000) } },
  });
}
