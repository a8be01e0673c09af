import type { ReactNode } from "react";
import { useParams } from "wouter";
import type { Task } from "../../../protocol/task.ts";
import { client } from "../../api/client.ts";
import { isChangeable } from "../../api/tasks.ts";
import { useMe } from "../../app/session.ts";
import { Action } from "../../ui/Action.tsx";
import { Callout } from "../../ui/Callout.tsx";
import { LongText } from "./LongText.tsx";
import { isHeldForReview, Publish } from "./Publish.tsx";
import { UnlessStruckOut } from "./UnlessStruckOut.tsx";

const APPROVALS: Partial<Record<string, string>> = {
  plan: "Approve the plan",
  permission: "Allow",
  packages: "Approve",
};

/** What waits for a person's word. */
export function Holds({ task, showsResult }: { task: Task; showsResult: boolean }) {
  const { id, waitingFor, ciHeld } = task;
  const mayChange = useMe().canChange(task);
  const { tab } = useParams();
  const params = { id };

  // The transcript shows a question itself, with its options.
  if (waitingFor?.code === "question" && tab === undefined) return null;
  if (isHeldForReview(task)) return null;
  if (waitingFor) {
    const approval = APPROVALS[waitingFor.code];
    return (
      <Hold text={waitingFor.message}>
        {mayChange && approval && (
          <Action primary call={() => client.call("approveTask", { params })}>
            {approval}
          </Action>
        )}
        {mayChange && showsResult && waitingFor.code === "publish" && (
          <UnlessStruckOut id={id}>
            <Publish task={task} />
          </UnlessStruckOut>
        )}
      </Hold>
    );
  }
  if (!ciHeld || !isChangeable(task)) return null;
  return (
    <Hold text="CI is off for this pull request, because the agent read text from an outsider. Read the changes first.">
      {mayChange && <Action call={() => client.call("runCi", { params })}>Run CI</Action>}
    </Hold>
  );
}

function Hold({ text, children }: { text: string; children: ReactNode }) {
  return (
    <Callout tone="warning">
      <div className="cluster">
        <LongText>{text}</LongText>
        {children}
      </div>
    </Callout>
  );
}
