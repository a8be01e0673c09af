import { existsSync } from "node:fs";
import { statfs } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { HeldJob } from "../jobs/held-job.ts";
import type { Worker } from "../worker.ts";

const RECHECK_MS = 5000;

/** The free space under the data folder and, if the engine is on this machine, under its images. */
async function freeMegabytes({ core, engine }: Worker): Promise<number> {
  const folders = [core.config.dataDir, engine.DockerRootDir].filter((folder) => existsSync(folder));
  const disks = await Promise.all(folders.map((folder) => statfs(folder)));
  return Math.floor(Math.min(...disks.map(({ bavail, bsize }) => bavail * bsize)) / 2 ** 20);
}

/** Holds a task back while the disk is low, since a full one would fail the tasks that are running too. */
export async function waitForDisk(worker: Worker, job: HeldJob): Promise<void> {
  const { minFreeDiskMb } = worker.core.config;
  if ((await freeMegabytes(worker)) >= minFreeDiskMb) return;
  job.journal.step("Waiting for disk space");
  job.journal.notice(
    "warning",
    `Less than ${minFreeDiskMb} MB of disk is free (DRYDOCK_MIN_FREE_DISK_MB). The task starts when there is room.`,
  );
  await worker.pool.clear();
  await worker.snapshots.sweep(0).catch(() => {});
  while ((await freeMegabytes(worker)) < minFreeDiskMb) await sleep(RECHECK_MS, undefined, { signal: job.signal });
}
