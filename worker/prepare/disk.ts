import { setTimeout as sleep } from "node:timers/promises";
import { sweepDocker } from "../fleet/housekeeping.ts";
import type { HeldJob } from "../jobs/held-job.ts";
import type { Worker } from "../worker.ts";

const RECHECK_MS = 5000;

/** Holds a task back while the disk is low, since a full one would fail the tasks that are running too. */
export async function waitForDisk(worker: Worker, job: HeldJob): Promise<void> {
  const { capacity, core } = worker;
  if (!capacity.isDiskLow) return;
  job.journal.step("Waiting for disk space");
  job.journal.notice(
    "warning",
    `Less than ${core.config.minFreeDiskMb} MB of disk is free (DRYDOCK_MIN_FREE_DISK_MB). The task starts when there is room.`,
  );
  await sweepDocker(worker).catch(() => {});
  while (capacity.isDiskLow) {
    if (capacity.hasColleagues) job.interrupt("stopped");
    await sleep(RECHECK_MS, undefined, { signal: job.signal });
  }
}
