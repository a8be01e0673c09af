import { navigate } from "wouter/use-browser-location";
import type { Task } from "../../../protocol/task.ts";
import { count } from "../../ui/format.ts";
import { toast } from "../../ui/toast.ts";

/** The new rows may be far down the list, or filtered out of it. */
export function announce(started: Task[]): void {
  const only = started.length === 1 ? started[0] : undefined;
  const action = only && { label: "Open", onClick: () => navigate(`/tasks/${only.id}`) };
  toast(`Started ${count(started.length, "task")}`, { action });
}
