import type { TaskWithPrompt } from "../../../protocol/task.ts";
import { useTitle } from "../../ui/title.ts";
import type { Shown } from "../shown.ts";
import { Conflicts } from "./Conflicts.tsx";
import { Facts } from "./Facts.tsx";
import { Holds } from "./Holds.tsx";
import { Neighbours } from "./Neighbours.tsx";
import { TaskActions } from "./TaskActions.tsx";
import { Trouble } from "./Trouble.tsx";

export function TaskHeader({ task, shown, model }: { task: TaskWithPrompt; shown: Shown; model: string | null }) {
  useTitle(task.title);
  // Another attempt's diff is on the page, and that is not what would be published or merged.
  const showsResult = shown.attempt === undefined;
  return (
    <header className="task-header stack">
      <div className="task-heading">
        <h1>{task.title}</h1>
        <div className="cluster">
          <TaskActions task={task} shown={shown} showsResult={showsResult} />
          <Neighbours id={task.id} />
        </div>
      </div>
      <Facts task={task} model={model} />
      <Trouble task={task} />
      <Holds task={task} showsResult={showsResult} />
      <Conflicts task={task} />
    </header>
  );
}
