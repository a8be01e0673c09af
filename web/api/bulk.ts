import type { BulkAction } from "../../protocol/api/listing.ts";
import type { Task } from "../../protocol/task.ts";
import { count } from "../ui/format.ts";
import { toast, toastError } from "../ui/toast.ts";
import { client } from "./client.ts";
import { noteChange } from "./live.ts";

/** Well below the API's limit, so that rows move while a long selection is worked through. */
const TASKS_A_CALL = 50;

const DONE: Record<BulkAction, string> = {
  cancel: "Cancelled",
  retry: "Retried",
  archive: "Archived",
  unarchive: "Brought back",
};

/** Says in toasts what came of it. */
export async function changeTasks(action: BulkAction, tasks: Pick<Task, "id">[]): Promise<void> {
  const changed: Task[] = [];
  const refusals: string[] = [];
  try {
    for (let from = 0; from < tasks.length; from += TASKS_A_CALL) {
      const ids = tasks.slice(from, from + TASKS_A_CALL).map(({ id }) => id);
      const { items, refused } = await client.call("changeTasks", { body: { action, tasks: ids } });
      items.forEach(noteChange);
      changed.push(...items);
      refusals.push(...refused.map(({ message }) => message));
    }
  } catch (error) {
    toastError(error);
  }
  if (refusals.length > 0) toastError(`${count(refusals.length, "task")} could not be changed. ${refusals[0]}`);
  if (changed.length === 0) return;
  const undo = { label: "Undo", onClick: () => void changeTasks("unarchive", changed) };
  toast(`${DONE[action]} ${count(changed.length, "task")}`, { action: action === "archive" ? undo : undefined });
}
