import "../home/list/list.css";
import "./automations.css";
import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { Link } from "wouter";
import { GROUPS } from "../../protocol/groups.ts";
import type { Task } from "../../protocol/task.ts";
import { hasEnded, isAtRest } from "../../protocol/task-rules.ts";
import { changeTasks } from "../api/bulk.ts";
import { client } from "../api/client.ts";
import { newer, useChanges } from "../api/live.ts";
import { rememberOrder } from "../api/next-task.ts";
import { hasStoppedShort } from "../api/tasks.ts";
import { useMe } from "../app/session.ts";
import { TaskRow } from "../home/list/TaskRow.tsx";
import { Badge } from "../ui/Badge.tsx";
import { Problem } from "../ui/Callout.tsx";
import { Confirm } from "../ui/Confirm.tsx";
import { count, dollars, moment, repositoryName } from "../ui/format.ts";
import { GROUP_LOOKS } from "../ui/groups.ts";
import { Page } from "../ui/Page.tsx";
import { startedBy } from "./Batches.tsx";

const PENDING_POLL_MS = 1000;
const NO_TASK = { pending: "Starting", started: "Gone", skipped: "Skipped", failed: "Not started" };

export default function BatchPage({ id }: { id: string }) {
  const changes = useChanges();
  const {
    data: batch,
    error,
    refetch,
  } = useQuery({
    // Under "tasks", so that it is read again when the socket has been away.
    queryKey: ["tasks", "batch", id],
    queryFn: ({ signal }) => client.call("getBatch", { params: { batchId: id }, signal }),
    refetchInterval: ({ state }) => Boolean(state.data?.counts.pending) && PENDING_POLL_MS,
  });
  // What has no task comes first, and then the groups in their order.
  const place = ({ task }: { task: Task | null }) => (task ? GROUPS.indexOf(task.group) : -1);
  const items = (batch?.items ?? [])
    .map(({ task, ...item }) => ({ ...item, task: task && newer(task, changes.get(task.id)) }))
    .sort((a, b) => place(a) - place(b));
  const tasks = items.flatMap(({ task }) => task ?? []);
  useEffect(() => rememberOrder(tasks.map((task) => task.id)));

  if (!batch)
    return (
      <Page title="Batch">
        <Problem error={error} retry={refetch} />
      </Page>
    );

  const about = (
    <>
      {startedBy(batch)} · {moment(batch.createdAt)}{" "}
      {batch.automationId && <Link href={`/automations/${batch.automationId}`}>See the automation</Link>}
    </>
  );
  return (
    <Page title={batch.title} about={about} actions={<Actions tasks={tasks} />}>
      {tasks.length > 0 && <Progress tasks={tasks} />}
      <div className="card batch-rows">
        {items.map(({ repo, task, outcome, reason }) =>
          task ? (
            <TaskRow key={repo} task={task} byRepository />
          ) : (
            <div key={repo} className="task-row automation-row">
              <div className="grow">
                {repositoryName(repo)}
                <p className="muted">{reason}</p>
              </div>
              <Badge tone={outcome === "failed" ? "danger" : "neutral"}>{NO_TASK[outcome]}</Badge>
            </div>
          ),
        )}
      </div>
    </Page>
  );
}

function Progress({ tasks }: { tasks: Task[] }) {
  const atRest = tasks.filter(({ status }) => isAtRest(status)).length;
  const costs = tasks.map(({ usage }) => usage.cost);
  const cost = costs.includes(null) ? 0 : costs.reduce<number>((sum, one) => sum + (one ?? 0), 0);
  return (
    <div className="stack">
      <div className="cluster" role="status">
        <strong className="grow">
          {atRest} of {count(tasks.length, "task")} finished or waiting
        </strong>
        {GROUPS.map((group) => {
          const { length } = tasks.filter((task) => task.group === group);
          const { label, tone } = GROUP_LOOKS[group];
          return (
            length > 0 && (
              <Badge key={group} tone={tone}>
                {label}: {length}
              </Badge>
            )
          );
        })}
        {cost > 0 && <span className="muted">{dollars(cost)}</span>}
      </div>
      <progress className="batch-progress" aria-label="Progress" value={atRest} max={tasks.length} />
    </div>
  );
}

function Actions({ tasks }: { tasks: Task[] }) {
  const { canChange } = useMe();
  const [asking, setAsking] = useState<"cancel" | "retry">();
  const own = tasks.filter(canChange);
  const targets = {
    cancel: own.filter(({ status }) => !hasEnded(status)),
    retry: own.filter(hasStoppedShort),
  };
  const verb = asking === "cancel" ? "Cancel" : "Retry";
  return (
    <div className="cluster">
      {targets.retry.length > 0 && (
        <button type="button" className="button" onClick={() => setAsking("retry")}>
          Retry {count(targets.retry.length, "task")}
        </button>
      )}
      {targets.cancel.length > 0 && (
        <button type="button" className="button" onClick={() => setAsking("cancel")}>
          Cancel {count(targets.cancel.length, "task")}
        </button>
      )}
      {asking && (
        <Confirm
          title={`${verb} ${count(targets[asking].length, "task")}?`}
          verb={`${verb} them`}
          call={() => changeTasks(asking, targets[asking])}
          onClose={() => setAsking(undefined)}
        >
          {asking === "cancel"
            ? "What they have done so far is kept."
            : "Those that failed or were cancelled run again."}
        </Confirm>
      )}
    </div>
  );
}
