import "react-diff-view/style/index.css";
import "./changes.css";
import { useInfiniteQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Virtuoso } from "react-virtuoso";
import { hasEnded, type Result, type Task } from "../../../protocol/task.ts";
import { client } from "../../api/client.ts";
import { Callout, Problem } from "../../ui/Callout.tsx";
import { LineCounts } from "../../ui/facts.tsx";
import { count } from "../../ui/format.ts";
import { DownloadLink } from "../DownloadLink.tsx";
import { FileDiff } from "./FileDiff.tsx";

const LEFT_OUT_SHOWN = 20;

export default function Changes({ task: { id, status, result } }: { task: Task }) {
  if (result?.commit) return <Files key={result.commit} id={id} commit={result.commit} result={result} />;
  return (
    <div className="panel-inset">
      {result && <LeftOut id={id} paths={result.leftOut} />}
      <p className="empty">
        {hasEnded(status) ? "This task changed no files." : "The changes appear here once the agent is done."}
      </p>
    </div>
  );
}

interface Source {
  id: string;
  commit: string;
  result: Result;
}

/** Files are listed a page at a time, and each fetches its own patch as it comes into view. */
function Files({ id, commit, result }: Source) {
  // Files out of sight are unmounted, so what the reader opened or closed is remembered here.
  const [chosen, setChosen] = useState<Record<number, boolean>>({});
  const { data, error, hasNextPage, fetchNextPage } = useInfiniteQuery({
    queryKey: ["files", id, commit],
    queryFn: ({ pageParam, signal }) =>
      client.call("listFiles", { params: { id }, query: { cursor: pageParam }, signal }),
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
        context={{ id, commit, result }}
        components={ENDS}
        increaseViewportBy={1200}
        endReached={hasNextPage ? loadMore : undefined}
        itemContent={(_, file) => (
          <FileDiff
            id={id}
            commit={commit}
            file={file}
            open={chosen[file.index]}
            onToggle={(open) => setChosen({ ...chosen, [file.index]: open })}
          />
        )}
      />
      {error && (
        <div className="panel-inset">
          <Problem error={error} retry={loadMore} />
        </div>
      )}
    </>
  );
}

const ENDS = {
  Header: ({ context: { id, result } }: { context: Source }) => (
    <div className="panel-inset stack">
      <div className="cluster spread">
        <p className="cluster">
          <strong>{count(result.diff.files, "file")} changed</strong>
          <LineCounts {...result.diff} />
          <span className="muted wide-only">
            since <code>{result.baseCommit.slice(0, 7)}</code>
          </span>
        </p>
        <DownloadLink id={id} what="diff">
          Download patch
        </DownloadLink>
      </div>
      <LeftOut id={id} paths={result.leftOut} />
    </div>
  ),
};

function LeftOut({ id, paths }: { id: string; paths: string[] }) {
  if (paths.length === 0) return null;
  return (
    <Callout tone="warning">
      <p>The agent also changed these paths, but the commit cannot hold them, so they are not published.</p>
      <pre className="left-out">
        {paths.slice(0, LEFT_OUT_SHOWN).join("\n")}
        {paths.length > LEFT_OUT_SHOWN && `\nand ${count(paths.length - LEFT_OUT_SHOWN, "other")}`}
      </pre>
      <div>
        <DownloadLink id={id} what="left-out">
          Download what was left out
        </DownloadLink>
      </div>
    </Callout>
  );
}
