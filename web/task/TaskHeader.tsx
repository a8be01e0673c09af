import { useMutation } from "@tanstack/react-query";
import { Bot, CircleStop, FolderGit2, GitBranch, GitPullRequest, Pencil, RotateCcw } from "lucide-react";
import { Link } from "wouter";
import { hasEnded, type Task, type TaskWithPrompt } from "../../protocol/task.ts";
import { client } from "../api/client.ts";
import { noteChange } from "../api/live.ts";
import { isRecording, proofOf } from "../api/tasks.ts";
import { useDraft } from "../home/draft.ts";
import { Callout, Problem } from "../ui/Callout.tsx";
import { Elapsed, LineCounts, Phase, VerdictBadge } from "../ui/facts.tsx";
import { count, repositoryName } from "../ui/format.ts";
import { useTitle } from "../ui/title.ts";

export function TaskHeader({ task }: { task: TaskWithPrompt }) {
  const { reuse } = useDraft();
  const action = useMutation({
    mutationFn: (name: "cancelTask" | "retryTask") => client.call(name, { params: { id: task.id } }),
    onSuccess: noteChange,
  });
  useTitle(task.title);

  const unfinished = task.status === "failed" || task.status === "cancelled";
  const [name, label, Icon] = hasEnded(task.status)
    ? (["retryTask", "Retry", RotateCcw] as const)
    : (["cancelTask", "Cancel", CircleStop] as const);

  return (
    <header className="task-header stack">
      <div className="task-heading">
        <h1>{task.title}</h1>
        <div className="cluster">
          {unfinished && (
            <Link href="/" className="button" onClick={() => reuse(task)}>
              <Pencil />
              Edit as new task
            </Link>
          )}
          <button
            type="button"
            className="button"
            disabled={action.isPending}
            // The second half of a double click on Cancel may land on Retry.
            onClick={({ detail: clicks }) => clicks < 2 && action.mutate(name)}
          >
            <Icon />
            {label}
          </button>
          {task.result?.pullRequestUrl && (
            <a className="button primary" href={task.result.pullRequestUrl} target="_blank" rel="noreferrer">
              <GitPullRequest />
              View pull request
            </a>
          )}
        </div>
      </div>
      <Facts task={task} />
      {task.status === "failed" && task.error && (
        <Callout tone="danger">
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a long error scrolls, also by keyboard */}
          <p className="task-error" tabIndex={0}>
            {task.error}
          </p>
        </Callout>
      )}
      <Problem error={action.error} />
    </header>
  );
}

function Facts({ task }: { task: Task }) {
  const { result } = task;
  const proof = proofOf(task);
  return (
    <div className="task-facts">
      <span role="status" className="fact">
        <Phase status={task.status} />
      </span>
      <Elapsed task={task} />
      {proof && <VerdictBadge verdict={proof.verdict} />}
      {result?.commit && <LineCounts {...result.diff} />}
      {result && result.leftOut.length > 0 && (
        <Link href={`/tasks/${task.id}/changes`} className="badge" data-tone="warning">
          {count(result.leftOut.length, "path")} left out
        </Link>
      )}
      <span className="fact" title={task.repo}>
        <FolderGit2 />
        <span className="truncate">
          {repositoryName(task.repo)}
          {task.base && ` @ ${task.base}`}
        </span>
      </span>
      {result?.branch && (
        <span className="fact" title="The branch that holds the result">
          <GitBranch />
          <span className="truncate branch">{result.branch}</span>
        </span>
      )}
      {task.model && (
        <span className="fact">
          <Bot />
          <span className="truncate">
            {isRecording(task) ? "A recording plays the model. All else is real." : task.model}
          </span>
        </span>
      )}
    </div>
  );
}
