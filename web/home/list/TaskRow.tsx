import { memo } from "react";
import { Link } from "wouter";
import type { Conflict, Task } from "../../../protocol/task.ts";
import { isAtRest } from "../../../protocol/task-rules.ts";
import { isCheck, isRecording, proofOf } from "../../api/tasks.ts";
import { Badge } from "../../ui/Badge.tsx";
import { Elapsed, LineCounts, PHASES, PhaseIcon, VerdictBadge } from "../../ui/facts.tsx";
import { count, day, dollars, repositoryName } from "../../ui/format.ts";
import { PullRequest } from "../../ui/PullRequest.tsx";

interface Props {
  task: Task;
  /** For a batch, whose tasks all have one title. */
  byRepository?: boolean;
  selected?: boolean;
  atCursor?: boolean;
  /** Unset for someone who may change nothing. */
  onSelect?: (id: string, on: boolean, range: boolean) => void;
  onFocus?: (id: string) => void;
}

export const TaskRow = memo(function TaskRow({ task, byRepository, selected, atCursor, onSelect, onFocus }: Props) {
  const { id, status, result, conflicts, usage } = task;
  const repository = repositoryName(task.repo);
  const title = byRepository ? repository : task.title;
  const proof = proofOf(task);
  const detail = describe(task);
  return (
    <article className="task-row" aria-label={title} data-cursor={atCursor} onFocus={() => onFocus?.(id)}>
      {onSelect && (
        <label className="checkbox">
          <input
            type="checkbox"
            aria-label={`Select ${title}`}
            checked={selected}
            onChange={({ target, nativeEvent }) => onSelect(id, target.checked, (nativeEvent as MouseEvent).shiftKey)}
          />
        </label>
      )}
      <PhaseIcon status={status} />
      <div className="task-row-text">
        <div>
          <Link
            id={`task-${id}`}
            href={`/tasks/${id}`}
            className="task-row-title truncate"
            // The Back button then returns to this row.
            onClick={() => history.replaceState({ opened: id }, "")}
          >
            {title}
          </Link>
          {isRecording(task) && <Badge>Recorded model</Badge>}
          {task.ciHeld && <Badge>CI held</Badge>}
          {conflicts.length > 0 && <Badge tone="warning">{count(conflicts.length, "conflict")}</Badge>}
        </div>
        <p className="muted truncate">
          {!byRepository && `${repository} · `}
          <span>{PHASES[status][0]}</span>
          {detail && ` · ${detail}`}
        </p>
      </div>
      <div className="task-row-facts">
        <span>{result?.commit && <LineCounts {...result.diff} />}</span>
        <span>{proof && <VerdictBadge verdict={proof.verdict} />}</span>
        <span>
          <PullRequest task={task} />
        </span>
        <span className="muted">{usage.cost ? dollars(usage.cost) : null}</span>
        <span className="muted">
          <Elapsed task={task} />
        </span>
        <time className="muted wide-only" dateTime={task.createdAt}>
          {day(task.createdAt)}
        </time>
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
