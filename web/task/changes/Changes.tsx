import "react-diff-view/style/index.css";
import "./changes.css";
import { useInfiniteQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Virtuoso } from "react-virtuoso";
import { isAtRest, type Task } from "../../../protocol/task.ts";
import { client } from "../../api/client.ts";
import { isChangeable } from "../../api/tasks.ts";
import { Action } from "../../ui/Action.tsx";
import { Callout, Problem } from "../../ui/Callout.tsx";
import { useChoice } from "../../ui/choice.ts";
import { Checkbox } from "../../ui/Field.tsx";
import { LineCounts } from "../../ui/facts.tsx";
import { count, shortCommit } from "../../ui/format.ts";
import { DownloadLink } from "../DownloadLink.tsx";
import type { Origin, Shown } from "../shown.ts";
import { FileDiff } from "./FileDiff.tsx";

const LEFT_OUT_SHOWN = 20;

export default function Changes({ task, shown }: { task: Task; shown: Shown }) {
  const { id, attempt, status, result } = shown;
  if (result?.commit) {
    const mayLeaveOut = attempt === undefined && isChangeable(task);
    const source = { id, attempt, commit: result.commit, result };
    return <Files key={result.commit} source={source} mayLeaveOut={mayLeaveOut} />;
  }
  return (
    <div className="panel-inset">
      <LeftOut id={id} paths={result?.leftOut} />
      <p className="empty">
        {isAtRest(status) ? "No files were changed." : "The changes appear here once the agent is done."}
      </p>
    </div>
  );
}

interface Source extends Origin {
  commit: string;
  result: NonNullable<Shown["result"]>;
}

/** Files are listed a page at a time, and each fetches its own patch as it comes into view. */
function Files({ source, mayLeaveOut }: { source: Source; mayLeaveOut: boolean }) {
  const { id, attempt, commit } = source;
  // Files out of sight are unmounted, so what the reader opened or closed is remembered here.
  const [opened, setOpened] = useState<Record<number, boolean>>({});
  const { chosen: paths, choose, clear } = useChoice();
  const { data, error, hasNextPage, fetchNextPage } = useInfiniteQuery({
    queryKey: ["files", id, commit],
    queryFn: ({ pageParam, signal }) =>
      client.call("listFiles", { params: { id }, query: { attempt, cursor: pageParam }, signal }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.nextCursor,
    staleTime: Number.POSITIVE_INFINITY,
  });
  const loadMore = () => void fetchNextPage({ cancelRefetch: false });

  return (
    <>
      <Virtuoso
        className="changes"
        role="region"
        aria-label="Changes"
        data={data?.pages.flatMap((page) => page.items) ?? []}
        context={source}
        components={ENDS}
        increaseViewportBy={1200}
        endReached={hasNextPage ? loadMore : undefined}
        itemContent={(_, file) => (
          <FileDiff
            {...source}
            file={file}
            open={opened[file.index]}
            onToggle={(open) => setOpened({ ...opened, [file.index]: open })}
          >
            {mayLeaveOut && (
              <Checkbox checked={paths.includes(file.path)} onChange={(on) => choose(file.path, on)}>
                Leave out
              </Checkbox>
            )}
          </FileDiff>
        )}
      />
      {error && (
        <div className="panel-inset">
          <Problem error={error} retry={loadMore} />
        </div>
      )}
      {mayLeaveOut && paths.length > 0 && (
        <div className="cluster leaving-out">
          <p className="grow muted wide-only">Drydock tests and publishes the rest. No model is called.</p>
          <button type="button" className="button quiet" onClick={clear}>
            Keep all
          </button>
          <Action primary call={() => client.call("leaveOutFiles", { params: { id }, body: { paths } })}>
            Leave out {count(paths.length, "file")}
          </Action>
        </div>
      )}
    </>
  );
}

const ENDS = {
  Header: ({ context: { result, ...origin } }: { context: Source }) => (
    <div className="panel-inset stack">
      {result.title && <h2>{result.title}</h2>}
      <div className="cluster spread">
        <p className="cluster">
          <strong>{count(result.diff.files, "file")} changed</strong>
          <LineCounts {...result.diff} />
          {result.baseCommit && (
            <span className="muted wide-only">
              since <code>{shortCommit(result.baseCommit)}</code>
            </span>
          )}
        </p>
        <DownloadLink from={origin} what="diff">
          Download patch
        </DownloadLink>
      </div>
      <LeftOut id={origin.id} paths={result.leftOut} />
    </div>
  ),
};

function LeftOut({ id, paths = [] }: { id: string; paths: string[] | undefined }) {
  if (paths.length === 0) return null;
  return (
    <Callout tone="warning">
      <p>The agent also changed these paths, but the commit cannot hold them, so they are not published.</p>
      <pre className="left-out">
        {paths.slice(0, LEFT_OUT_SHOWN).join("\n")}
        {paths.length > LEFT_OUT_SHOWN && `\nand ${count(paths.length - LEFT_OUT_SHOWN, "other")}`}
      </pre>
      <div>
        <DownloadLink from={{ id }} what="left-out">
          Download what was left out
        </DownloadLink>
      </div>
    </Callout>
  );
}
