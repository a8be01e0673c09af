import { CircleStop, GitPullRequest, Pencil, RotateCcw } from "lucide-react";
import { Link } from "wouter";
import { hasEnded, type TaskWithPrompt } from "../../../protocol/task.ts";
import { client } from "../../api/client.ts";
import { isChangeable, isCheck } from "../../api/tasks.ts";
import { useDraft } from "../../home/draft.ts";
import { Action } from "../../ui/Action.tsx";
import { ExternalLink } from "../../ui/ExternalLink.tsx";
import { useTitle } from "../../ui/title.ts";
import { Conflicts } from "./Conflicts.tsx";
import { Facts } from "./Facts.tsx";
import { Holds } from "./Holds.tsx";
import { Trouble } from "./Trouble.tsx";

export function TaskHeader({ task, model }: { task: TaskWithPrompt; model: string | null }) {
  const { reuse } = useDraft();
  useTitle(task.title);
  const params = { id: task.id };
  const unfinished = task.status === "failed" || task.status === "cancelled";

  return (
    <header className="task-header stack">
      <div className="task-heading">
        <h1>{task.title}</h1>
        <div className="cluster">
          {unfinished && !isCheck(task) && (
            <Link href="/" className="button" onClick={() => reuse(task)}>
              <Pencil />
              Edit as new task
            </Link>
          )}
          {isChangeable(task) && (
            <Action call={() => client.call("retryTask", { params })}>
              <RotateCcw />
              Retry
            </Action>
          )}
          {!hasEnded(task.status) && (
            <Action call={() => client.call("cancelTask", { params })}>
              <CircleStop />
              Cancel
            </Action>
          )}
          {task.result?.pullRequestUrl && (
            <ExternalLink className="button primary" href={task.result.pullRequestUrl}>
              <GitPullRequest />
              View pull request
            </ExternalLink>
          )}
        </div>
      </div>
      <Facts task={task} model={model} />
      <Trouble task={task} />
      <Holds task={task} />
      <Conflicts task={task} />
    </header>
  );
}
