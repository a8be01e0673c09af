import { useQuery } from "@tanstack/react-query";
import { Eye, GitMerge } from "lucide-react";
import { useState } from "react";
import type { Result, Task } from "../../../protocol/task.ts";
import { hasEnded } from "../../../protocol/task-rules.ts";
import { client, queries } from "../../api/client.ts";
import { Action } from "../../ui/Action.tsx";
import { useCommands } from "../../ui/commands.ts";
import { lazily } from "../../ui/lazily.tsx";
import { Tooltip } from "../../ui/Tooltip.tsx";

const MergeDialog = lazily(() => import("./MergeDialog.tsx"));

/** Marks a draft ready, and merges. */
export function PullActions({ task }: { task: Task }) {
  const { id, status, pullRequestState, result, endedAt } = task;
  const params = { id };
  const isOffered = pullRequestState === "open" && hasEnded(status);
  const pull = useQuery({
    queryKey: ["pull-request", id, endedAt],
    queryFn: ({ signal }) => client.call("getPullRequest", { params, signal }),
    enabled: isOffered,
    refetchOnWindowFocus: true,
  });

  // What is merged is the result that was on the page when the reviewer asked, whatever comes after.
  const [seen, setSeen] = useState<Result | null>(null);
  const mayMerge = isOffered && !pull.data?.draft && !!result?.commit;
  function askToMerge(): void {
    void pull.refetch({ cancelRefetch: false });
    setSeen(result);
  }
  useCommands("Task", [
    mayMerge && { label: "Merge the pull request", icon: GitMerge, keys: "Shift+m", run: askToMerge },
  ]);

  async function markReady(): Promise<Task> {
    const changed = await client.call("markPullRequestReady", { params });
    await queries.invalidateQueries({ queryKey: ["pull-request", id] });
    return changed;
  }

  return (
    <>
      {isOffered && pull.data?.draft && (
        <Action call={markReady}>
          <Eye />
          Mark ready
        </Action>
      )}
      {mayMerge && (
        <Tooltip text="Merge the pull request" keys="Shift+m">
          <button type="button" className="button primary" onClick={askToMerge}>
            <GitMerge />
            Merge
          </button>
        </Tooltip>
      )}
      {seen && <MergeDialog id={id} seen={seen} pull={pull} onClose={() => setSeen(null)} />}
    </>
  );
}
