// One run of an automation. Its row is locked meanwhile, so that two triggers never both find a repository free.
import type { Core } from "../core.ts";
import type { Row, Transaction } from "../database/client.ts";
import { Failure } from "../failure.ts";
import { noSuchAutomation, scheduleOf } from "./automations.ts";
import { type Order, startTasks, type TaskOptions } from "./batches.ts";
import { refuse } from "./refusals.ts";
import { nextTime } from "./schedule.ts";

/** Runs that made a task are kept with it. Of the others, this many. */
const KEPT_EMPTY_RUNS = 200;
/** The queue's clock may be a little ahead of this one. */
const EARLY_MS = 500;

export interface Trigger {
  kind: Row.BatchTrigger;
  /** The same for a repeat, which then starts nothing. */
  key?: string;
  /** An outsider's text, ready to follow the prompt. */
  event?: string;
}

export interface Firing {
  batch: Row.Batch;
  isRepeat: boolean;
}

/** Stores a run. The caller then makes its tasks with `startTasks`. */
export async function fire(core: Core, id: string, trigger: Trigger): Promise<Firing> {
  return core.db.$transaction(async (tx) => {
    const automation = await lock(tx, id);
    if (!automation) throw noSuchAutomation(id);
    if (!automation.enabled && trigger.kind !== "person")
      throw new Failure("conflict", "The automation is switched off.");
    return record(tx, automation, trigger);
  });
}

/** Runs each automation whose time has come. Times that passed while Drydock was down make one run between them. */
export async function fireDue(core: Core): Promise<void> {
  const now = new Date(Date.now() + EARLY_MS);
  const due = await core.db.automation.findMany({ where: { nextAt: { lte: now } }, select: { id: true } });
  for (const { id } of due) {
    const run = async (): Promise<void> => {
      const firing = await core.db.$transaction(async (tx) => {
        const automation = await lock(tx, id);
        const schedule = automation && scheduleOf(automation);
        // Another orchestrator may have been here first.
        if (!schedule || !automation.nextAt || automation.nextAt > now) return undefined;
        await tx.automation.update({ where: { id }, data: { nextAt: nextTime(schedule, now) } });
        return record(tx, automation, { kind: "schedule", key: automation.nextAt.toISOString() });
      });
      if (firing) await startTasks(core, firing.batch);
    };
    await run().catch((err: unknown) => core.log.error({ err, automation: id }, "could not run an automation"));
  }
}

async function lock(tx: Transaction, id: string): Promise<Row.Automation | null> {
  await tx.$queryRaw`SELECT 1 FROM "Automation" WHERE id = ${id} FOR NO KEY UPDATE`;
  return tx.automation.findUnique({ where: { id } });
}

async function record(
  tx: Transaction,
  automation: Row.Automation,
  { kind, key: given, event }: Trigger,
): Promise<Firing> {
  const { id, ownerId, name, heartbeat } = automation;
  const key = given && `${id} ${given}`;
  const earlier = key && (await tx.batch.findUnique({ where: { key } }));
  if (earlier) return { batch: earlier, isRepeat: true };

  const stopped = await stopUnlessOwned(tx, automation);
  const busy = await busyRepositories(tx, id);
  const repositories = await tx.repository.findMany({
    where: { id: { in: automation.repositoryIds } },
    select: { id: true, name: true },
  });
  const items = repositories.map(({ id: repositoryId }) => {
    const reason = stopped ? undefined : busy.get(repositoryId);
    return { repositoryId, reason, outcome: reason ? "skipped" : "pending" } as const;
  });

  const options: TaskOptions = JSON.parse(automation.json);
  const prompt = event ? `${options.prompt}\n\n${event}` : options.prompt;
  const order: Order = { options: { ...options, prompt }, heartbeat, readOutsider: Boolean(event) };
  const json = !stopped && items.some(({ outcome }) => outcome === "pending") ? JSON.stringify(order) : null;
  const batch = await tx.batch.create({
    data: {
      automationId: id,
      userId: ownerId,
      trigger: kind,
      key,
      title: name,
      json,
      items: { createMany: { data: items } },
    },
  });
  if (stopped) for (const repository of repositories) await refuse(tx, batch, repository, stopped);
  await forgetOldRuns(tx, id);
  return { batch, isRepeat: false };
}

/** Switches it off, and says why, if its owner may no longer start tasks. */
async function stopUnlessOwned(tx: Transaction, { id, ownerId }: Row.Automation): Promise<string | undefined> {
  const { role, login } = await tx.user.findUniqueOrThrow({ where: { id: ownerId } });
  if (role === "admin" || role === "member") return undefined;
  const stoppedBecause = `It runs as ${login}, who may no longer start tasks. An admin can take it over by editing it.`;
  await tx.automation.update({ where: { id }, data: { enabled: false, nextAt: null, stoppedBecause } });
  return stoppedBecause;
}

/** Why each repository that still has work from an earlier run gets no more. */
async function busyRepositories(tx: Transaction, automationId: string): Promise<Map<string, string>> {
  const rows = await tx.$queryRaw<Pick<Row.Task, "repositoryId" | "status" | "pullState" | "pullNumber">[]>`
    SELECT i."repositoryId", COALESCE(t.status, 'queued') AS status, t."pullState", t."pullNumber"
    FROM "Batch" b
    JOIN "BatchItem" i ON i."batchId" = b.id
    LEFT JOIN "Task" t ON t.id = i."taskId"
    WHERE b."automationId" = ${automationId}
      AND (i.outcome = 'pending' OR t.status NOT IN ('completed', 'failed', 'cancelled') OR t."pullState" = 'open')`;
  return new Map(
    rows.map(({ repositoryId, status, pullState, pullNumber }) => [
      repositoryId,
      pullState === "open"
        ? `Pull request #${pullNumber} of an earlier run is still open.`
        : `The task of an earlier run is still ${status === "waiting" ? "waiting for a person" : "at work"}.`,
    ]),
  );
}

async function forgetOldRuns(tx: Transaction, automationId: string): Promise<void> {
  const old = await tx.batch.findMany({
    where: { automationId, items: { none: { outcome: { in: ["pending", "started"] } } } },
    select: { id: true },
    orderBy: { number: "desc" },
    skip: KEPT_EMPTY_RUNS,
  });
  if (old.length) await tx.batch.deleteMany({ where: { id: { in: old.map(({ id }) => id) } } });
}
