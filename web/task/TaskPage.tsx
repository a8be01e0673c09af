import "./task.css";
import { lazy, Suspense } from "react";
import { useSearch } from "wouter";
import { RequestError } from "../../protocol/client.ts";
import type { TaskWithPrompt } from "../../protocol/task.ts";
import { useAttempts } from "../api/attempts.ts";
import { isCheck, useTask } from "../api/tasks.ts";
import { NotFound } from "../app/NotFound.tsx";
import { Badge } from "../ui/Badge.tsx";
import { Problem } from "../ui/Callout.tsx";
import { NavLink } from "../ui/NavLink.tsx";
import { AttemptPicker } from "./attempts/AttemptPicker.tsx";
import { Attempts } from "./attempts/Attempts.tsx";
import { TaskHeader } from "./header/TaskHeader.tsx";
import { MessageBox } from "./MessageBox.tsx";
import { useShown } from "./shown.ts";
import { TestResult } from "./tests/TestResult.tsx";
import { Transcript } from "./transcript/Transcript.tsx";

const Changes = lazy(() => import("./changes/Changes.tsx"));

export default function TaskPage({ id, tab }: { id: string; tab: string | undefined }) {
  const { task, error } = useTask(id);
  if (error instanceof RequestError && [400, 404].includes(error.status)) return <NotFound>{error.message}</NotFound>;
  if (task) return <Loaded task={task} tab={tab} />;
  return (
    <main className="page">
      <Problem error={error} />
    </main>
  );
}

function Loaded({ task, tab }: { task: TaskWithPrompt; tab: string | undefined }) {
  const { data: attempts, error, isLoading } = useAttempts(task);
  const { number, shown } = useShown(task, attempts);
  const search = useSearch();
  const pathOf = (name: string) => `/tasks/${task.id}${name}${search && `?${search}`}`;
  const files = shown.result?.diff.files ?? 0;

  function panel() {
    if (tab === "attempts" && attempts) return <Attempts task={task} attempts={attempts} />;
    if (tab === "changes") return <Changes task={task} shown={shown} />;
    if (tab === "tests") return <TestResult task={task} shown={shown} />;
    return <Transcript task={task} attempt={number} />;
  }

  return (
    <main className="task-page">
      <TaskHeader task={task} model={attempts?.find(({ chosen }) => chosen)?.model ?? task.model} />
      <nav className="tabs" aria-label="Task">
        <NavLink href={pathOf("")}>{isCheck(task) ? "Log" : "Transcript"}</NavLink>
        {!isCheck(task) && (
          <NavLink href={pathOf("/changes")}>
            Changes
            {files > 0 && <Badge>{files.toLocaleString("en")}</Badge>}
          </NavLink>
        )}
        <NavLink href={pathOf("/tests")}>Tests</NavLink>
        {task.attempts > 1 && (
          <NavLink href={`/tasks/${task.id}/attempts`}>
            Attempts
            <Badge>{task.attempts}</Badge>
          </NavLink>
        )}
      </nav>
      <div className="task-panel">
        {attempts && tab !== "attempts" && <AttemptPicker attempts={attempts} shown={number} />}
        {error && (
          <div className="panel-inset">
            <Problem error={error} />
          </div>
        )}
        <Suspense>{!isLoading && panel()}</Suspense>
      </div>
      {!isCheck(task) && <MessageBox task={task} />}
    </main>
  );
}
