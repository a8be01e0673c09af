import type { BulkAction } from "../../protocol/api/listing.ts";
import type { ApiError } from "../../protocol/api.ts";
import { isAtRest } from "../../protocol/task.ts";
import type { Core } from "../core.ts";
import { Failure } from "../failure.ts";
import { requireTask } from "../people/access.ts";
import type { Actor } from "../people/actor.ts";
import type { TaskChange } from "./change.ts";
import { cancel, changeAs, retry } from "./operations.ts";

const ACTIONS: Record<BulkAction, (change: TaskChange) => Promise<void>> = {
  cancel,
  retry,
  archive: (change) => setArchived(change, true),
  unarchive: (change) => setArchived(change, false),
};

/** Each task is changed in a transaction of its own, so one refusal undoes nothing else. */
export async function changeTasks(
  core: Core,
  actor: Actor,
  action: BulkAction,
  ids: string[],
): Promise<{ changed: string[]; refused: (ApiError & { id: string })[] }> {
  const given = [...new Set(ids)];
  const refusals = new Map<string, ApiError>();
  for (const id of action === "cancel" ? await queuedFirst(core, given) : given) {
    try {
      await requireTask(core, actor, id, "write");
      await changeAs(core, actor, id, ACTIONS[action]);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      refusals.set(id, { code: error.code, message: error.message });
    }
  }
  return {
    changed: given.filter((id) => !refusals.has(id)),
    refused: Array.from(refusals, ([id, refusal]) => ({ id, ...refusal })),
  };
}

/** Cancelled first, a running task would hand its slot to one that is about to be cancelled, and that one would start. */
async function queuedFirst({ db }: Core, ids: string[]): Promise<Set<string>> {
  const queued = await db.task.findMany({ where: { id: { in: ids }, status: "queued" }, select: { id: true } });
  return new Set([...queued.map(({ id }) => id), ...ids]);
}

/** An archived task is only left out of lists. New work on it brings it back. */
async function setArchived(change: TaskChange, archived: boolean): Promise<void> {
  const { status } = change.task;
  if (change.task.archived === archived) return;
  if (archived && !isAtRest(status)) throw new Failure("conflict", `The task is still ${status}. Cancel it first.`);
  await change.update({ archived });
  change.notice(archived ? "Archived." : "Brought back from the archive.");
}
