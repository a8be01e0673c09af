import type { TaskWithPrompt } from "../../../protocol/task.ts";
import { useTitle } from "../../ui/title.ts";
import { isOwn, type Shown } from "../shown.ts";
import { Conflicts } from "./Conflicts.tsx";
import { Facts } from "./Facts.tsx";
import { Holds } from "./Holds.tsx";
import { Neighbours } from "./Neighbours.tsx";
import { TaskActions } from "./TaskActions.tsx";
import { Trouble } from "./Trouble.tsx";

export function TaskHeader({ task, shown, model }: { task: TaskWithPrompt; shown: Shown; model: string | null }) {
  useTitle(task.title);
  return (
    <header className="task-header stack">
      <div className="task-heading">
        <h1 title={task.title}>{task.title}</h1>
        <div className="cluster">
          <TaskActions task={task} shown={shown} />
          <Neighbours id={task.id} />
        </div>
      </div>
      <Facts task={task} model={model} />
      <Trouble task={task} />
      <Holds task={task} showsResult={isOwn(shown)} />
      <Conflicts task={task} />
    </header>
  );
}
