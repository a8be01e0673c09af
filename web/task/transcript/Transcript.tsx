import "./transcript.css";
import { useIsMutating } from "@tanstack/react-query";
import { ArrowDown } from "lucide-react";
import { useEffect, useEffectEvent, useMemo, useState } from "react";
import type { Task } from "../../../protocol/task.ts";
import { isAtRest } from "../../../protocol/task-rules.ts";
import { useEvents } from "../../api/events.ts";
import { Problem } from "../../ui/Callout.tsx";
import { TranscriptContext } from "./context.ts";
import { type Entry, type Step, toEntries } from "./entries.ts";
import { useFollow } from "./follow.ts";
import { CurrentPlan } from "./Plan.tsx";
import { RequestDialog } from "./RequestDialog.tsx";
import { Rows } from "./Rows.tsx";

export default function Transcript({ task, attempt }: { task: Task; attempt: number }) {
  const follow = useFollow();
  const history = useEvents(task, attempt, follow.isFollowing);
  const { events, error, retry, loadLater } = history;
  const [opened, setOpened] = useState<Record<number, boolean>>({});
  const entries = useMemo(() => events && toEntries(events, opened), [events, opened]);
  const [request, showRequest] = useState<Step>();

  function toggle(seq: number, open: boolean): void {
    follow.pause();
    setOpened({ ...opened, [seq]: open });
  }

  function jumpToLatest(): void {
    if (loadLater) history.open("newest");
    follow.resume();
  }

  // Whoever has just sent or approved something wants to see what comes of it.
  const isSending = useIsMutating({ mutationKey: ["message", task.id] }) > 0;
  useWhenTrue(isSending, jumpToLatest);
  useWhenTrue(!isAtRest(task.status), jumpToLatest);

  const isQuestion = (entry: Entry) => entry.type === "tool_call" && entry.name === "ask_user";
  const lastQuestion = loadLater ? undefined : entries?.findLast(isQuestion)?.seq;
  return (
    <TranscriptContext value={{ task, opened, toggle, showRequest, lastQuestion }}>
      {error && (
        <div className="panel-inset">
          <Problem error={error} retry={retry} />
        </div>
      )}
      {entries && !loadLater && <CurrentPlan entries={entries} />}
      {entries && <Rows key={history.opening.times} {...{ task, entries, history, follow }} />}
      {(follow.away || loadLater) && (
        <button type="button" className="button jump" onClick={jumpToLatest}>
          <ArrowDown />
          {task.waitingFor?.code === "question" ? "Jump to the question" : "Jump to latest"}
        </button>
      )}
      {request && <RequestDialog id={task.id} step={request} onClose={() => showRequest(undefined)} />}
    </TranscriptContext>
  );
}

function useWhenTrue(condition: boolean, act: () => void): void {
  const onTrue = useEffectEvent(act);
  useEffect(() => {
    if (condition) onTrue();
  }, [condition]);
}
