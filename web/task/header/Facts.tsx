import { Bot, Coins, CornerUpLeft, FolderGit2, GitBranch, MessageSquare, User } from "lucide-react";
import { Link } from "wouter";
import type { Task } from "../../../protocol/task.ts";
import { environmentPath } from "../../api/repositories.ts";
import { isRecording, proofOf, warningsOf } from "../../api/tasks.ts";
import { useMe } from "../../app/session.ts";
import { Badge } from "../../ui/Badge.tsx";
import { ExternalLink } from "../../ui/ExternalLink.tsx";
import { Elapsed, LineCounts, Phase, VerdictBadge } from "../../ui/facts.tsx";
import { count, repositoryName } from "../../ui/format.ts";
import { MODES } from "../../ui/modes.ts";
import { PullRequest } from "../../ui/PullRequest.tsx";
import { usageInFull, usageLine } from "../usage.ts";
import { isHeldForReview } from "./Publish.tsx";

export function Facts({ task, model }: { task: Task; model: string | null }) {
  const { result, threadUrl, previousId, usage, agent, mode, submitter } = task;
  const { isAdmin, login } = useMe();
  const repository = repositoryName(task.repo);
  const proof = proofOf(task);
  const warnings = warningsOf(proof).length;
  return (
    <div className="task-facts">
      <span role="status" className="fact">
        <Phase status={task.status} />
      </span>
      <Elapsed task={task} />
      {isHeldForReview(task) && (
        <Badge tone="accent" title={task.waitingFor?.message}>
          Held for review
        </Badge>
      )}
      {mode !== "code" && <Badge>{MODES[mode].label}</Badge>}
      {task.archived && <Badge>Archived</Badge>}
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
      <span className="fact" title={task.repo}>
        <FolderGit2 />
        <span className="truncate">
          {isAdmin ? <Link href={environmentPath(task.repo)}>{repository}</Link> : repository}
          {task.base && ` @ ${task.base}`}
        </span>
      </span>
      {result?.branch && !result.pullRequestUrl && (
        <span className="fact" title="The branch that holds the result">
          <GitBranch />
          <span className="truncate branch">{result.branch}</span>
        </span>
      )}
      {model && (
        <span className={isRecording(task) ? "fact" : "fact wide-only"}>
          <Bot />
          <span className="truncate">
            {isRecording(task) ? "A recording plays the model. All else is real." : model}
            {agent !== "drydock" && ` in ${agent}`}
          </span>
        </span>
      )}
      {usage.steps > 0 && (
        <span className="fact wide-only" title={`${count(usage.steps, "step")}. ${usageInFull(usage)}`}>
          <Coins />
          {usageLine(usage)}
        </span>
      )}
      {submitter !== login && (
        <span className="fact" title="Who submitted it">
          <User />
          {submitter}
        </span>
      )}
    </div>
  );
}
