import { Archive, ArchiveRestore, CircleStop, Combine, RotateCw, X } from "lucide-react";
import { useState } from "react";
import type { BulkAction } from "../../../protocol/api/listing.ts";
import type { Task } from "../../../protocol/task.ts";
import { hasEnded, isAtRest } from "../../../protocol/task-rules.ts";
import { changeTasks } from "../../api/bulk.ts";
import { client } from "../../api/client.ts";
import { hasStoppedShort } from "../../api/tasks.ts";
import { useMe } from "../../app/session.ts";
import { Action } from "../../ui/Action.tsx";
import { useCommands } from "../../ui/commands.ts";
import { Tooltip } from "../../ui/Tooltip.tsx";

const ACTIONS = [
  {
    action: "cancel",
    label: "Cancel",
    icon: CircleStop,
    keys: "Shift+c",
    fits: ({ status }: Task) => !hasEnded(status),
  },
  { action: "retry", label: "Retry", icon: RotateCw, keys: "Shift+r", fits: hasStoppedShort },
  {
    action: "archive",
    label: "Archive",
    icon: Archive,
    keys: "e",
    fits: (task: Task) => isAtRest(task.status) && !task.archived,
  },
  { action: "unarchive", label: "Bring back", icon: ArchiveRestore, keys: "u", fits: ({ archived }: Task) => archived },
] as const;

function canCombine(tasks: Task[]): boolean {
  const fits = ({ status, result, pullRequestState, repo }: Task) =>
    isAtRest(status) && result?.commit && pullRequestState !== "merged" && repo === tasks[0]?.repo;
  return tasks.length > 1 && tasks.every(fits);
}

interface Props {
  selected: Task[];
  /** What the keys act on when nothing is selected. */
  cursor: Task | undefined;
  onClear: () => void;
  /** Called before the row at the cursor is acted on, and so moves away. */
  onLeave: () => void;
}

/** Each action is offered for those of the tasks that it fits, and that the user may change. */
export function BulkActions({ selected, cursor, onClear, onLeave }: Props) {
  const { canChange } = useMe();
  const [busy, setBusy] = useState(false);
  const targets = (selected.length > 0 || !cursor ? selected : [cursor]).filter(canChange);
  const offers = ACTIONS.map((offer) => ({ ...offer, tasks: targets.filter(offer.fits) }));

  async function run(action: BulkAction, tasks: Task[]): Promise<void> {
    if (busy || tasks.length === 0) return;
    if (selected.length === 0) onLeave();
    setBusy(selected.length > 0);
    await changeTasks(action, tasks);
    setBusy(false);
    if (selected.length > 0) onClear();
  }

  useCommands("Selected tasks", [
    ...offers.map(({ action, tasks, ...look }) => ({
      ...look,
      keysOnly: tasks.length === 0,
      run: () => run(action, tasks),
    })),
    selected.length > 0 && { label: "Clear the selection", icon: X, keys: "Escape", run: onClear },
  ]);

  if (selected.length === 0) return null;
  return (
    <section className="cluster bulk-actions" aria-label="Selected tasks">
      <strong role="status">{selected.length} selected</strong>
      {offers.map(
        ({ action, label, icon: Icon, keys, tasks }) =>
          tasks.length > 0 && (
            <Tooltip key={action} text={label} keys={keys}>
              <button type="button" className="button" disabled={busy} onClick={() => run(action, tasks)}>
                <Icon />
                {tasks.length < selected.length ? `${label} ${tasks.length}` : label}
              </button>
            </Tooltip>
          ),
      )}
      {canCombine(selected) && (
        <Action call={() => client.call("combineTasks", { body: { tasks: selected.map(({ id }) => id) } })}>
          <Combine />
          Combine {selected.length} tasks
        </Action>
      )}
      <button type="button" className="button quiet icon" aria-label="Clear the selection" onClick={onClear}>
        <X />
      </button>
    </section>
  );
}
