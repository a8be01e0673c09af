import type { Core } from "../core.ts";
import { holdDuty } from "../duties.ts";
import { every, type Stoppable } from "../periodic.ts";
import { admitJobs } from "./admission.ts";
import { reclaimJobs } from "./leases.ts";

const MAX_INTERVAL_SECONDS = 5;
const REDISPATCH_BATCH = 1000;

/** Makes up for whatever a worker or the queue has lost. Every process does it, so that any one is enough. */
export function startSweeping(core: Core): Stoppable {
  const { config, db, log, queue } = core;
  const seconds = Math.min(MAX_INTERVAL_SECONDS, config.leaseSeconds / 3);
  const sweep = async (): Promise<void> => {
    await reclaimJobs(core);
    if (!(await holdDuty(core, "dispatch", 2 * seconds))) return;
    await admitJobs(core);
    // The queue drops the tickets that it still has.
    const where = { workerId: null, admitted: true };
    queue.resend(await db.job.findMany({ where, orderBy: [{ turn: "asc" }, { id: "asc" }], take: REDISPATCH_BATCH }));
  };
  return every(seconds * 1000, log, sweep, { atOnce: true });
}
