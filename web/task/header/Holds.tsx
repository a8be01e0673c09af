import type { Task } from "../../../protocol/task.ts";
import { client } from "../../api/client.ts";
import { isChangeable } from "../../api/tasks.ts";
import { Action } from "../../ui/Action.tsx";
import { Callout } from "../../ui/Callout.tsx";

const APPROVALS: Partial<Record<string, [call: "publishTask" | "approvePackages", label: string]>> = {
  publish: ["publishTask", "Publish"],
  packages: ["approvePackages", "Approve"],
};

/** What waits for a person's word. */
export function Holds({ task }: { task: Task }) {
  const { id, waitingFor, ciHeld } = task;
  const approval = waitingFor && APPROVALS[waitingFor.code];
  if (waitingFor) {
    return (
      <Callout tone="warning">
        <div className="cluster">
          <p className="grow">{waitingFor.message}</p>
          {approval && (
            <Action primary call={() => client.call(approval[0], { params: { id } })}>
              {approval[1]}
            </Action>
          )}
        </div>
      </Callout>
    );
  }
  if (!ciHeld || !isChangeable(task)) return null;
  return (
    <Callout tone="warning">
      <div className="cluster">
        <p className="grow">
          CI is off for this pull request, because the agent read text from an outsider. Read the changes first.
        </p>
        <Action call={() => client.call("runCi", { params: { id } })}>Run CI</Action>
      </div>
    </Callout>
  );
}
