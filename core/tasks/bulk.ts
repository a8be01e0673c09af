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
  const changed = [];
  const refused = [];
  for (const id of new Set(ids)) {
    try {
      await requireTask(core, actor, id, "write");
      await changeAs(core, actor, id, ACTIONS[action]);
      changed.push(id);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      refused.push({ id, code: error.code, message: error.message });
    }
  }
  return { changed, refused };
}

/** An archived task is only left out of lists. New work on it brings it back. */
async function setArchived(change: TaskChange, archived: boolean): Promise<void> {
  const { status } = change.task;
  if (change.task.archived === archived) return;
  if (archived && !isAtRest(status)) throw new Failure("conflict", `The task is still ${status}. Cancel it first.`);
  await change.update({ archived });
  change.notice(archived ? "Archived." : "Brought back from the archive.");
}
