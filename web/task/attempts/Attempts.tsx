import "./attempts.css";
import { Link } from "wouter";
import type { Attempt, Task } from "../../../protocol/task.ts";
import { isAtRest } from "../../../protocol/task-rules.ts";
import { client } from "../../api/client.ts";
import { isChangeable, proofOf, warningsOf } from "../../api/tasks.ts";
import { useMe } from "../../app/session.ts";
import { Action } from "../../ui/Action.tsx";
import { Badge } from "../../ui/Badge.tsx";
import { LineCounts, Phase, VerdictBadge } from "../../ui/facts.tsx";
import { count } from "../../ui/format.ts";

export default function Attempts({ task, attempts }: { task: Task; attempts: Attempt[] }) {
  // Until all have ended the ranks mean little, and cards that swap places are hard to read.
  const ranked = attempts.every(({ status }) => isAtRest(status));
  return (
    <div className="panel-scroll panel-inset stack">
      <p className="muted">
        {ranked ? "Best first" : "They will be ranked"}: by verdict, then warnings, then fixing a test, then the smaller
        diff.
      </p>
      <div className="attempt-cards">
        {(ranked ? attempts : attempts.toSorted((a, b) => a.number - b.number)).map((attempt, index) => (
          <AttemptCard key={attempt.number} task={task} attempt={attempt} rank={ranked ? index + 1 : undefined} />
        ))}
      </div>
    </div>
  );
}

function AttemptCard({ task, attempt, rank }: { task: Task; attempt: Attempt; rank: number | undefined }) {
  const { number, model, status, error, chosen, reason, result } = attempt;
  const { canChange } = useMe();
  const proof = proofOf(attempt);
  const warnings = warningsOf(proof).length;
  const pathOf = (tab: string) => `/tasks/${task.id}${tab}?attempt=${number}`;
  return (
    <article className="card attempt-card" aria-label={`Attempt ${number}`} data-chosen={chosen}>
      <div>
        <div className="cluster spread">
          <h2>Attempt {number}</h2>
          {chosen && <Badge tone="accent">Chosen</Badge>}
        </div>
        <p className="muted">{model}</p>
      </div>
      <div className="cluster">
        {proof && <VerdictBadge verdict={proof.verdict} />}
        {status !== "completed" && <Phase status={status} />}
        {warnings > 0 && <Badge tone="warning">{count(warnings, "warning")}</Badge>}
        {result && (
          <span className="fact muted">
            {count(result.diff.files, "file")} <LineCounts {...result.diff} />
          </span>
        )}
      </div>
      <div>
        {result?.title && <strong>{result.title}</strong>}
        <p className="attempt-outcome">{error ?? proof?.summary}</p>
      </div>
      <p className="muted">
        {rank && reason && (
          <>
            <strong>Rank {rank}.</strong> {reason}
          </>
        )}
      </p>
      <div className="cluster attempt-actions">
        <Link href={pathOf("")}>Transcript</Link>
        {result?.commit && <Link href={pathOf("/changes")}>Diff</Link>}
        {proof && <Link href={pathOf("/tests")}>Proof</Link>}
        {result?.commit && !chosen && canChange(task) && (
          <Action
            disabled={!isChangeable(task)}
            call={() => client.call("chooseAttempt", { params: { id: task.id }, body: { attempt: number } })}
          >
            Use this one
          </Action>
        )}
      </div>
    </article>
  );
}
