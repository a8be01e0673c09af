import { Archive, ArchiveRestore, CircleStop, Download, FileDown, Pencil, RotateCcw } from "lucide-react";
import { useLocation } from "wouter";
import type { TaskWithPrompt } from "../../../protocol/task.ts";
import { hasEnded, isAtRest } from "../../../protocol/task-rules.ts";
import { changeTasks } from "../../api/bulk.ts";
import { client } from "../../api/client.ts";
import { noteChange } from "../../api/live.ts";
import { hasStoppedShort, isChangeable, isCheck } from "../../api/tasks.ts";
import { useMe } from "../../app/session.ts";
import { useDraft } from "../../home/draft.ts";
import { Action } from "../../ui/Action.tsx";
import { useCommands } from "../../ui/commands.ts";
import { MoreMenu } from "../../ui/Menu.tsx";
import { toastError } from "../../ui/toast.ts";
import { download } from "../DownloadLink.tsx";
import { isOwn, type Shown } from "../shown.ts";
import { isHeldForReview, Publish } from "./Publish.tsx";
import { PullActions } from "./PullActions.tsx";
import { UnlessStruckOut } from "./UnlessStruckOut.tsx";

export function TaskActions({ task, shown }: { task: TaskWithPrompt; shown: Shown }) {
  const { canChange, canWrite } = useMe();
  const { reuse } = useDraft();
  const [, navigate] = useLocation();
  const params = { id: task.id };
  const mayChange = canChange(task);

  function editAsNew(): void {
    reuse(task);
    navigate("/");
  }
  const retry = () => client.call("retryTask", { params });
  const cancel = () => client.call("cancelTask", { params });
  const quietly = (call: typeof retry) => () => void call().then(noteChange, toastError);
  const mayRetry = mayChange && isChangeable(task);
  const more = [
    mayRetry && !hasStoppedShort(task) && { label: "Run again", icon: RotateCcw, run: quietly(retry) },
    mayChange && task.status === "waiting" && { label: "Cancel the task", icon: CircleStop, run: quietly(cancel) },
    canWrite && !isCheck(task) && { label: "Edit as new task", icon: Pencil, run: editAsNew },
    !!shown.result?.commit && { label: "Download patch", icon: Download, run: () => download("diff", shown) },
    !isCheck(task) && { label: "Export a recording", icon: FileDown, run: () => download("recording", shown) },
    mayChange &&
      isAtRest(task.status) && {
        label: task.archived ? "Bring back from the archive" : "Archive",
        icon: task.archived ? ArchiveRestore : Archive,
        keys: "e",
        run: () => void changeTasks(task.archived ? "unarchive" : "archive", [task]),
      },
  ];
  useCommands("Task", more);

  return (
    <>
      {mayRetry && hasStoppedShort(task) && (
        <Action call={retry}>
          <RotateCcw />
          Retry
        </Action>
      )}
      {mayChange && !isAtRest(task.status) && (
        <Action call={cancel}>
          <CircleStop />
          Cancel
        </Action>
      )}
      {mayChange && isOwn(shown) && (isHeldForReview(task) || hasEnded(task.status)) && (
        <UnlessStruckOut id={task.id}>
          {isHeldForReview(task) ? <Publish task={task} /> : <PullActions task={task} />}
        </UnlessStruckOut>
      )}
      {more.some(Boolean) && <MoreMenu items={more} />}
    </>
  );
}
