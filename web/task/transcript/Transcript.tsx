import "./transcript.css";
import { ArrowDown, LoaderCircle } from "lucide-react";
import { useMemo, useState } from "react";
import { Virtuoso } from "react-virtuoso";
import { isAtRest, type Task } from "../../../protocol/task.ts";
import { useEvents } from "../../api/events.ts";
import { Problem } from "../../ui/Callout.tsx";
import { EntryRow } from "./EntryRow.tsx";
import { type Entry, toEntries } from "./entries.ts";
import { useFollow } from "./follow.ts";

export function Transcript({ task, attempt }: { task: Task; attempt: number }) {
  const { events, error, retry, loadEarlier } = useEvents(task);
  const entries = useMemo(() => events && toEntries(events, attempt), [events, attempt]);

  return (
    <>
      {error && (
        <div className="panel-inset">
          <Problem error={error} retry={retry} />
        </div>
      )}
      {entries && <Rows key={attempt} task={task} entries={entries} loadEarlier={loadEarlier} />}
    </>
  );
}

interface Context {
  task: Task;
  loadEarlier: (() => void) | undefined;
}

function Rows({ entries, ...context }: Context & { entries: Entry[] }) {
  // Rows out of sight are unmounted, so what the reader opened or closed is remembered here.
  const [chosen, setChosen] = useState<Record<number, boolean>>({});
  const follow = useFollow();

  return (
    <>
      <Virtuoso
        {...follow.listProps}
        className="transcript"
        role="region"
        aria-label="Transcript"
        data={entries}
        context={context}
        components={ENDS}
        increaseViewportBy={800}
        computeItemKey={(_, entry) => entry.seq}
        itemContent={(index, entry) => (
          <div className="entry" data-type={entry.type}>
            <EntryRow
              entry={entry}
              task={context.task}
              isLive={index === entries.length - 1 && !isAtRest(context.task.status)}
              fold={{
                open: chosen[entry.seq],
                onToggle: (open) => {
                  follow.pause();
                  setChosen({ ...chosen, [entry.seq]: open });
                },
              }}
            />
          </div>
        )}
      />
      {follow.away && (
        <button type="button" className="button jump" onClick={follow.resume}>
          <ArrowDown />
          Jump to latest
        </button>
      )}
    </>
  );
}

const ENDS = {
  Header: ({ context: { loadEarlier } }: { context: Context }) => (
    <div className="entry">
      {loadEarlier && (
        <button type="button" className="button" onClick={loadEarlier}>
          Show earlier steps
        </button>
      )}
    </div>
  ),
  Footer: ({ context: { task } }: { context: Context }) => (
    <div className="entry">
      {!isAtRest(task.status) && (
        <p className="note" data-tone="accent">
          <LoaderCircle className="spin" />
          <span className="truncate">{task.step ?? (task.status === "queued" ? "Waiting its turn" : "Working")}</span>
        </p>
      )}
    </div>
  ),
};
