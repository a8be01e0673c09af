import { memo } from "react";
import { Link } from "wouter";
import { type Conflict, isAtRest, type Task } from "../../protocol/task.ts";
import { isCheck, isRecording, proofOf } from "../api/tasks.ts";
import { Badge } from "../ui/Badge.tsx";
import { Checkbox } from "../ui/Field.tsx";
import { Elapsed, LineCounts, Phase, VerdictBadge } from "../ui/facts.tsx";
import { count, repositoryName } from "../ui/format.ts";
import { PullRequest } from "../ui/PullRequest.tsx";

interface Props {
  task: Task;
  chosen: boolean;
  mayChoose: boolean;
  /** Set while tasks are being chosen. */
  onChoose: ((id: string, chosen: boolean) => void) | undefined;
}

export const TaskRow = memo(function TaskRow({ task, chosen, mayChoose, onChoose }: Props) {
  const { result, conflicts } = task;
  const proof = proofOf(task);
  const detail = describe(task);
  return (
    <article className="task-row" aria-label={task.title}>
      {onChoose && (
        <Checkbox
          aria-label={`Choose ${task.title}`}
          checked={chosen}
          disabled={!mayChoose}
          onChange={(on) => onChoose(task.id, on)}
        />
      )}
      <Phase status={task.status} />
      <div className="task-row-text">
        <div>
          <Link href={`/tasks/${task.id}`} className="task-row-title truncate">
            {task.title}
          </Link>
          {isRecording(task) && <Badge>Recorded model</Badge>}
          {task.ciHeld && <Badge>CI held</Badge>}
          {conflicts.length > 0 && <Badge tone="warning">{count(conflicts.length, "conflict")}</Badge>}
        </div>
        <p className="muted truncate">
          {repositoryName(task.repo)}
          {detail && ` · ${detail}`}
        </p>
      </div>
      <div className="task-row-facts">
        <span>{result?.commit && <LineCounts {...result.diff} />}</span>
        <span>{proof && <VerdictBadge verdict={proof.verdict} />}</span>
        <span>
          <PullRequest task={task} />
        </span>
        <Elapsed task={task} />
      </div>
    </article>
  );
});

/** What the task is doing, or what came of it. */
function describe(task: Task): string | null | undefined {
  const { status, step, error, waitingFor, result, conflicts } = task;
  if (!isAtRest(status)) return step;
  if (status !== "completed") return error ?? waitingFor?.message ?? result?.branch;
  if (isCheck(task)) return result?.proof.summary;
  if (conflicts.length > 0) return `Conflicts in ${filesIn(conflicts).join(", ")}`;
  return result?.commit ? result.branch : "Answered, with no changes";
}

function filesIn(conflicts: Conflict[]): string[] {
  return [...new Set(conflicts.flatMap(({ files }) => files))];
}
