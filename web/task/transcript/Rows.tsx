import { LoaderCircle } from "lucide-react";
import { useState } from "react";
import { Virtuoso } from "react-virtuoso";
import type { Task } from "../../../protocol/task.ts";
import { isAtRest } from "../../../protocol/task-rules.ts";
import type { useEvents } from "../../api/events.ts";
import { TaskNotes } from "../../settings/knowledge/TaskNotes.tsx";
import { EntryRow } from "./EntryRow.tsx";
import type { Entry } from "./entries.ts";
import type { Follow } from "./follow.ts";

interface Context {
  task: Task;
  history: ReturnType<typeof useEvents>;
  follow: Follow;
}

export function Rows({ entries, ...context }: Context & { entries: Entry[] }) {
  const { task, history, follow } = context;
  const live = isAtRest(task.status) || history.loadLater ? undefined : entries.at(-1);
  return (
    <Virtuoso
      {...follow.listProps}
      className="transcript"
      role="region"
      aria-label="Transcript"
      data={entries}
      firstItemIndex={useFirstIndex(entries)}
      context={context}
      components={ENDS}
      defaultItemHeight={32}
      increaseViewportBy={400}
      computeItemKey={(_, entry) => entry.seq}
      itemContent={(_, entry) => <EntryRow entry={entry} isLive={entry === live} />}
    />
  );
}

/** Numbers the rows so that each keeps its number as others come and go before it, which keeps the list still. */
function useFirstIndex(entries: Entry[]): number {
  const [last, setLast] = useState({ entries, first: 1e9 });
  if (last.entries === entries) return last.first;
  const places = new Map(last.entries.map(({ seq }, index) => [seq, index]));
  const index = entries.findIndex(({ seq }) => places.has(seq));
  const first = last.first + (places.get(entries[index]?.seq ?? 0) ?? index) - index;
  setLast({ entries, first });
  return first;
}

const ENDS = {
  Header: ({ context: { history, follow } }: { context: Context }) => {
    const { loadEarlier, isLoading, open } = history;
    if (!loadEarlier) return <div className="entry" />;
    return (
      <div className="entry cluster paging" onClickCapture={follow.pause}>
        <button type="button" className="button" disabled={isLoading} onClick={loadEarlier}>
          Show earlier steps
        </button>
        <button type="button" className="button quiet" onClick={() => open("oldest")}>
          Go to the start
        </button>
      </div>
    );
  },
  Footer: ({ context: { task, history, follow } }: { context: Context }) =>
    history.loadLater ? (
      <div className="entry cluster paging" onClickCapture={follow.pause}>
        <button type="button" className="button" disabled={history.isLoading} onClick={history.loadLater}>
          Show later steps
        </button>
      </div>
    ) : (
      <div className="entry">
        {!isAtRest(task.status) && (
          <p className="note" data-tone="accent">
            <LoaderCircle className="spin" />
            <span className="truncate">{task.step ?? (task.status === "queued" ? "Waiting its turn" : "Working")}</span>
          </p>
        )}
        <TaskNotes task={task} />
      </div>
    ),
};
