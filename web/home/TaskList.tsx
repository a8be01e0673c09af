import { Virtuoso } from "react-virtuoso";
import { hasEnded, type Task } from "../../protocol/task.ts";
import { useTaskList } from "../api/tasks.ts";
import { Problem } from "../ui/Callout.tsx";
import { TaskRow } from "./TaskRow.tsx";

export function TaskList() {
  const { tasks, error, loadMore } = useTaskList();
  return (
    <section className="stack" aria-labelledby="tasks">
      <div className="cluster">
        <h2 id="tasks">Tasks</h2>
        <span className="muted">{activity(tasks ?? [])}</span>
      </div>
      {tasks?.length === 0 && <p className="card empty">No tasks yet. Those you start appear here, live.</p>}
      {tasks && tasks.length > 0 && (
        <div className="card task-list">
          <Virtuoso
            useWindowScroll
            data={tasks}
            increaseViewportBy={600}
            computeItemKey={(_, task) => task.id}
            itemContent={(_, task) => <TaskRow task={task} />}
            endReached={loadMore}
          />
        </div>
      )}
      <Problem error={error} />
    </section>
  );
}

function activity(tasks: Task[]): string {
  const queued = tasks.filter(({ status }) => status === "queued").length;
  const working = tasks.filter(({ status }) => !hasEnded(status)).length - queued;
  return [working && `${working} working`, queued && `${queued} queued`].filter(Boolean).join(" · ");
}
