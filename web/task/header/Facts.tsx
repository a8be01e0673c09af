import { Bot, CornerUpLeft, FolderGit2, GitBranch, MessageSquare } from "lucide-react";
import { Link } from "wouter";
import type { Task } from "../../../protocol/task.ts";
import { environmentPath } from "../../api/repositories.ts";
import { isRecording, proofOf, warningsOf } from "../../api/tasks.ts";
import { ExternalLink } from "../../ui/ExternalLink.tsx";
import { Elapsed, LineCounts, Phase, VerdictBadge } from "../../ui/facts.tsx";
import { count, repositoryName } from "../../ui/format.ts";
import { PullRequest } from "../../ui/PullRequest.tsx";

export function Facts({ task, model }: { task: Task; model: string | null }) {
  const { result, threadUrl, previousId } = task;
  const proof = proofOf(task);
  const warnings = warningsOf(proof).length;
  return (
    <div className="task-facts">
      <span role="status" className="fact">
        <Phase status={task.status} />
      </span>
      <Elapsed task={task} />
      {proof && <VerdictBadge verdict={proof.verdict} />}
      {warnings > 0 && (
        <Link href={`/tasks/${task.id}/tests`} className="badge" data-tone="warning">
          {count(warnings, "warning")}
        </Link>
      )}
      {result?.commit && <LineCounts {...result.diff} />}
      {result && result.leftOut.length > 0 && (
        <Link href={`/tasks/${task.id}/changes`} className="badge" data-tone="warning">
          {count(result.leftOut.length, "path")} left out
        </Link>
      )}
      <PullRequest task={task} />
      {threadUrl && (
        <ExternalLink className="fact" href={threadUrl}>
          <MessageSquare />
          Asked in #{threadUrl.split("/").at(-1)}
        </ExternalLink>
      )}
      {previousId && (
        <Link className="fact" href={`/tasks/${previousId}`}>
          <CornerUpLeft />
          Earlier task
        </Link>
      )}
      <Link className="fact" href={environmentPath(task.repo)} title={`The environment of ${task.repo}`}>
        <FolderGit2 />
        <span className="truncate">
          {repositoryName(task.repo)}
          {task.base && ` @ ${task.base}`}
        </span>
      </Link>
      {result?.branch && (
        <span className="fact" title="The branch that holds the result">
          <GitBranch />
          <span className="truncate branch">{result.branch}</span>
        </span>
      )}
      {model && (
        <span className="fact">
          <Bot />
          <span className="truncate">
            {isRecording(task) ? "A recording plays the model. All else is real." : model}
          </span>
        </span>
      )}
    </div>
  );
}
