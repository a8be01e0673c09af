import { Combine } from "lucide-react";
import { useState } from "react";
import { Virtuoso } from "react-virtuoso";
import { isAtRest, type Status, type Task } from "../../protocol/task.ts";
import { client } from "../api/client.ts";
import { useTaskList } from "../api/tasks.ts";
import { Action } from "../ui/Action.tsx";
import { Problem } from "../ui/Callout.tsx";
import { useChoice } from "../ui/choice.ts";
import { TaskRow } from "./TaskRow.tsx";

export function TaskList() {
  const { tasks, error, loadMore } = useTaskList();
  const [choosing, setChoosing] = useState(false);
  const { chosen, choose, clear } = useChoice();
  const repo = tasks?.find(({ id }) => id === chosen[0])?.repo;
  const mayChoose = (task: Task) =>
    chosen.includes(task.id) || (isCombinable(task) && (repo ?? task.repo) === task.repo);

  function stopChoosing() {
    setChoosing(false);
    clear();
  }

  return (
    <section className="stack" aria-labelledby="tasks">
      <div className="cluster task-list-heading" data-choosing={choosing}>
        <h2 id="tasks">Tasks</h2>
        <span className="muted">
          {choosing ? <span className="wide-only">Choose two or more on one repository</span> : activity(tasks ?? [])}
        </span>
        {(choosing || (tasks ?? []).filter(isCombinable).length > 1) && (
          <button type="button" className="button quiet" onClick={choosing ? stopChoosing : () => setChoosing(true)}>
            {!choosing && <Combine />}
            {choosing ? "Cancel" : "Combine…"}
          </button>
        )}
        {choosing && (
          <Action
            primary
            disabled={chosen.length < 2}
            call={() => client.call("combineTasks", { body: { tasks: chosen } })}
          >
            {chosen.length < 2 ? "Combine" : `Combine ${chosen.length} tasks`}
          </Action>
        )}
      </div>
      {tasks?.length === 0 && <p className="card empty">No tasks yet. Those you start appear here, live.</p>}
      {tasks && tasks.length > 0 && (
        <div className="card task-list">
          <Virtuoso
            useWindowScroll
            data={tasks}
            increaseViewportBy={600}
            computeItemKey={(_, task) => task.id}
            itemContent={(_, task) => (
              <TaskRow
                task={task}
                chosen={chosen.includes(task.id)}
                mayChoose={mayChoose(task)}
                onChoose={choosing ? choose : undefined}
              />
            )}
            endReached={loadMore}
          />
        </div>
      )}
      <Problem error={error} />
    </section>
  );
}

function isCombinable({ status, result, pullRequestState }: Task): boolean {
  return isAtRest(status) && Boolean(result?.commit) && pullRequestState !== "merged";
}

function activity(tasks: Task[]): string {
  const total = (wanted: Status) => tasks.filter(({ status }) => status === wanted).length;
  const [queued, waiting] = [total("queued"), total("waiting")];
  const working = tasks.filter(({ status }) => !isAtRest(status)).length - queued;
  return [working && `${working} working`, queued && `${queued} queued`, waiting && `${waiting} waiting for you`]
    .filter(Boolean)
    .join(" · ");
}
