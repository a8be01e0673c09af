import { ChevronDown } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { Virtuoso, type VirtuosoHandle } from "react-virtuoso";
import useLocalStorageState from "use-local-storage-state";
import type { Group } from "../../../protocol/groups.ts";
import type { Task } from "../../../protocol/task.ts";
import { rememberOrder } from "../../api/next-task.ts";
import { useMe } from "../../app/session.ts";
import { useCommands } from "../../ui/commands.ts";
import { Checkbox } from "../../ui/Field.tsx";
import { GROUP_LOOKS } from "../../ui/groups.ts";
import { BulkActions } from "./BulkActions.tsx";
import type { Section } from "./sections.ts";
import { useSelection } from "./selection.ts";
import { TaskRow } from "./TaskRow.tsx";

type Row = { key: string } & ({ task: Task } | { heading: Section } | { more: Section });

function rowsOf(section: Section, isFolded: boolean): Row[] {
  const { group, tasks, loadMore } = section;
  const heading = { key: group, heading: section };
  if (isFolded) return [heading];
  const more = loadMore ? [{ key: `more ${group}`, more: section }] : [];
  return [heading, ...tasks.map((task) => ({ key: task.id, task })), ...more];
}

export function Rows({ sections }: { sections: Section[] }) {
  const { canWrite } = useMe();
  const [folded, setFolded] = useLocalStorageState<Group[]>("drydock.folded", { defaultValue: [] });
  // A group that is all there is to see is never folded.
  const isFolded = (group: Group) => sections.length > 1 && folded.includes(group);
  const rows = sections.flatMap((section) => rowsOf(section, isFolded(section.group)));
  const tasks = rows.flatMap((row) => ("task" in row ? row.task : []));
  const { selected, select, selectTo, clear } = useSelection(tasks);
  const [cursorId, setCursorId] = useState<string | undefined>(history.state?.opened);
  const cursor = tasks.find(({ id }) => id === cursorId);
  const [firstIndex] = useState(() => rows.findIndex(({ key }) => key === cursorId));
  const list = useRef<VirtuosoHandle>(null);
  useEffect(() => rememberOrder(tasks.map(({ id }) => id)));

  function move(by: 1 | -1): void {
    const to = tasks[cursor ? tasks.indexOf(cursor) + by : 0];
    if (!to) return;
    const focus = () => document.getElementById(`task-${to.id}`)?.focus();
    setCursorId(to.id);
    // A row that is far from view is not in the page yet.
    if (document.getElementById(`task-${to.id}`)) focus();
    else
      list.current?.scrollIntoView({ index: rows.findIndex(({ key }) => key === to.id), align: "center", done: focus });
  }

  useCommands("Tasks", [
    { label: "Next row", keys: "j", keysOnly: true, run: () => move(1) },
    { label: "Previous row", keys: "k", keysOnly: true, run: () => move(-1) },
    canWrite && {
      label: "Select the row",
      keys: "x",
      keysOnly: true,
      run: () => cursor && select([cursor], !selected.includes(cursor)),
    },
    canWrite && { label: "Select all that are listed", keys: "Shift+a", run: () => select(tasks, true) },
  ]);

  function draw(row: Row) {
    if ("task" in row) {
      const { task } = row;
      const onSelect = canWrite ? selectTo : undefined;
      return (
        <TaskRow
          task={task}
          selected={selected.includes(task)}
          atCursor={task === cursor}
          onSelect={onSelect}
          onFocus={setCursorId}
        />
      );
    }
    if ("more" in row) {
      return (
        <button type="button" className="show-more" onClick={row.more.loadMore}>
          Show more
        </button>
      );
    }
    const { group, total, tasks: members } = row.heading;
    const { label, icon: Icon, tone } = GROUP_LOOKS[group];
    const toggle = () => setFolded(folded.includes(group) ? folded.filter((one) => one !== group) : [...folded, group]);
    return (
      <div className="group-heading" data-tone={tone}>
        {canWrite && (
          <Checkbox
            aria-label={`Select all in ${label}`}
            disabled={isFolded(group)}
            checked={members.length > 0 && members.every((task) => selected.includes(task))}
            onChange={(on) => select(members, on)}
          />
        )}
        <h2>
          <button type="button" aria-expanded={!isFolded(group)} disabled={sections.length === 1} onClick={toggle}>
            <Icon />
            {label} <span className="muted">{total.toLocaleString("en")}</span>
            <ChevronDown />
          </button>
        </h2>
      </div>
    );
  }

  return (
    <div className="card task-rows" data-selecting={selected.length > 0}>
      <Virtuoso
        ref={list}
        useWindowScroll
        data={rows}
        initialTopMostItemIndex={firstIndex < 0 ? 0 : { index: firstIndex, align: "center" }}
        defaultItemHeight={54}
        increaseViewportBy={600}
        computeItemKey={(_, { key }) => key}
        itemContent={(_, row) => draw(row)}
        endReached={() => !isFolded("done") && sections.find(({ group }) => group === "done")?.loadMore?.()}
      />
      {canWrite && <BulkActions selected={selected} cursor={cursor} onClear={clear} onLeave={() => move(1)} />}
    </div>
  );
}
