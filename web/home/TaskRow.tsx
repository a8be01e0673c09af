import { GitPullRequest } from "lucide-react";
import { memo } from "react";
import { Link } from "wouter";
import { hasEnded, type Task } from "../../protocol/task.ts";
import { isRecording, proofOf } from "../api/tasks.ts";
import { Elapsed, LineCounts, Phase, VerdictBadge } from "../ui/facts.tsx";
import { repositoryName } from "../ui/format.ts";

export const TaskRow = memo(function TaskRow({ task }: { task: Task }) {
  const { result } = task;
  const proof = proofOf(task);
  const detail = describe(task);
  return (
    <article className="task-row" aria-label={task.title}>
      <Phase status={task.status} />
      <div className="task-row-text">
        <div>
          <Link href={`/tasks/${task.id}`} className="task-row-title truncate">
            {task.title}
          </Link>
          {isRecording(task) && (
            <span className="badge" data-tone="neutral">
              Recorded model
            </span>
          )}
        </div>
        <p className="muted truncate">
          {repositoryName(task.repo)}
          {detail && ` · ${detail}`}
        </p>
      </div>
      <div className="task-row-facts">
        <span>{result?.commit && <LineCounts {...result.diff} />}</span>
        <span>{proof && <VerdictBadge verdict={proof.verdict} />}</span>
        <span>{result?.pullRequestUrl && <PullRequestLink url={result.pullRequestUrl} />}</span>
        <Elapsed task={task} />
      </div>
    </article>
  );
});

/** What the task is doing, or what came of it. */
function describe({ status, step, error, result }: Task): string | null {
  if (!hasEnded(status)) return step;
  if (status === "failed") return error;
  if (status === "completed" && !result?.commit) return "Answered, with no changes";
  return result?.branch ?? null;
}

function PullRequestLink({ url }: { url: string }) {
  const number = /\d+$/.exec(url)?.[0];
  return (
    <a className="fact pull-request" href={url} target="_blank" rel="noreferrer">
      <GitPullRequest />
      <span className="for-readers">Pull request </span>
      {number && `#${number}`}
    </a>
  );
}
