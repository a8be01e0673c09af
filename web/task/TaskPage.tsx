import "./task.css";
import { useEffect } from "react";
import { RequestError } from "../../protocol/request.ts";
import type { TaskWithPrompt } from "../../protocol/task.ts";
import { useAttempts } from "../api/attempts.ts";
import { isCheck, useTask } from "../api/tasks.ts";
import { NotFound } from "../app/NotFound.tsx";
import { useMe } from "../app/session.ts";
import { TaskTerminal } from "../terminal/TaskTerminal.tsx";
import { Problem } from "../ui/Callout.tsx";
import { AttemptPicker } from "./attempts/AttemptPicker.tsx";
import { TaskHeader } from "./header/TaskHeader.tsx";
import { MessageBox } from "./MessageBox.tsx";
import { Attempts, Changes, preloadTask, TestResult, Transcript } from "./panels.ts";
import { useShown } from "./shown.ts";
import { TaskTabs } from "./TaskTabs.tsx";

export default function TaskPage({ id, tab }: { id: string; tab: string | undefined }) {
  const { task, error } = useTask(id);
  const isAwaited = !task;
  useEffect(() => {
    if (isAwaited) preloadTask(id, tab);
  }, [id, tab, isAwaited]);

  if (error instanceof RequestError && [400, 404].includes(error.status)) return <NotFound>{error.message}</NotFound>;
  if (task) return <Loaded task={task} tab={tab} />;
  return (
    <main className="page">
      <Problem error={error} />
    </main>
  );
}

function Loaded({ task, tab }: { task: TaskWithPrompt; tab: string | undefined }) {
  const { canChange } = useMe();
  const { data: attempts, error, isLoading } = useAttempts(task);
  const { number, shown } = useShown(task, attempts);
  const hasTerminal = canChange(task);
  const showsTerminal = hasTerminal && tab === "terminal";

  function panel() {
    if (tab === "attempts" && attempts) return <Attempts task={task} attempts={attempts} />;
    if (tab === "changes") return <Changes key={shown.attempt} task={task} shown={shown} />;
    if (tab === "tests") return <TestResult task={task} shown={shown} />;
    if (showsTerminal) return null;
    return <Transcript key={number} task={task} attempt={number} />;
  }

  return (
    <main className="task-page" data-tab={tab}>
      <TaskHeader task={task} shown={shown} model={attempts?.find(({ chosen }) => chosen)?.model ?? task.model} />
      <TaskTabs task={task} hasTerminal={hasTerminal} files={shown.result?.diff.files ?? 0} />
      <div className="task-panel">
        {attempts && tab !== "attempts" && <AttemptPicker attempts={attempts} shown={number} />}
        {error && (
          <div className="panel-inset">
            <Problem error={error} />
          </div>
        )}
        {!isLoading && panel()}
        {/* Unmounting it would close its sandbox. */}
        {hasTerminal && (
          <div className="terminal-panel panel-inset" hidden={!showsTerminal}>
            <TaskTerminal task={task} attempt={shown.attempt} />
          </div>
        )}
      </div>
      {!isCheck(task) && canChange(task) && <MessageBox task={task} />}
    </main>
  );
}
