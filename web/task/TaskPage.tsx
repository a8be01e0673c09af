import "./task.css";
import { lazy, Suspense } from "react";
import { RequestError } from "../../protocol/client.ts";
import type { Task } from "../../protocol/task.ts";
import { useTask } from "../api/tasks.ts";
import { NotFound } from "../app/NotFound.tsx";
import { Problem } from "../ui/Callout.tsx";
import { NavLink } from "../ui/NavLink.tsx";
import { MessageBox } from "./MessageBox.tsx";
import { TaskHeader } from "./TaskHeader.tsx";
import { TestResult } from "./tests/TestResult.tsx";
import { Transcript } from "./transcript/Transcript.tsx";

const Changes = lazy(() => import("./changes/Changes.tsx"));

export default function TaskPage({ id, tab }: { id: string; tab: string | undefined }) {
  const { task, error } = useTask(id);
  if (error instanceof RequestError && [400, 404].includes(error.status)) return <NotFound>{error.message}</NotFound>;
  if (!task) {
    return (
      <main className="page">
        <Problem error={error} />
      </main>
    );
  }

  const files = task.result?.diff.files ?? 0;
  return (
    <main className="task-page">
      <TaskHeader task={task} />
      <nav className="tabs" aria-label="Task">
        <NavLink href={`/tasks/${id}`}>Transcript</NavLink>
        <NavLink href={`/tasks/${id}/changes`}>
          Changes
          {files > 0 && (
            <span className="badge" data-tone="neutral">
              {files.toLocaleString("en")}
            </span>
          )}
        </NavLink>
        <NavLink href={`/tasks/${id}/tests`}>Tests</NavLink>
      </nav>
      <div className="task-panel">
        <Suspense>
          <Panel task={task} tab={tab} />
        </Suspense>
      </div>
      <MessageBox task={task} />
    </main>
  );
}

function Panel({ task, tab }: { task: Task; tab: string | undefined }) {
  if (tab === "changes") return <Changes task={task} />;
  if (tab === "tests") return <TestResult task={task} />;
  return <Transcript task={task} />;
}
