import { hasEnded } from "../../protocol/task.ts";
import type { Row } from "../database/client.ts";
import type { TaskChange } from "./change.ts";
import { cancel } from "./operations.ts";

/** Notes what became of the task's pull request. Work on one that is no longer open stops. */
export async function recordPullState(change: TaskChange, pullState: Row.PullState): Promise<void> {
  if (change.task.pullState === pullState) return;
  await change.update({ pullState, ...(pullState !== "open" && { conflictsJson: "[]", ciHeld: false }) });
  change.notice(`The pull request was ${pullState === "open" ? "reopened" : pullState}.`);
  if (pullState !== "open" && !hasEnded(change.task.status)) await cancel(change);
}
