import "react-diff-view/style/index.css";
import "./patch.css";
import "./review.css";
import { Check, SearchX } from "lucide-react";
import { useDeferredValue, useEffect, useMemo, useState } from "react";
import { Virtuoso } from "react-virtuoso";
import { useSearchParams } from "wouter";
import type { ReviewFile } from "../../../protocol/review.ts";
import type { Task } from "../../../protocol/task.ts";
import { isChangeable } from "../../api/tasks.ts";
import { useMe } from "../../app/session.ts";
import { Problem } from "../../ui/Callout.tsx";
import { useCommands } from "../../ui/commands.ts";
import { Empty } from "../../ui/Empty.tsx";
import { isOwn, type Shown } from "../shown.ts";
import { ReviewContext } from "./context.ts";
import { useStruckOut, useViewed } from "./drafts.ts";
import { FileDiff } from "./FileDiff.tsx";
import { FileTree } from "./FileTree.tsx";
import { type Since, type Source, useFiles } from "./files.ts";
import { LeavingOut, LeftOut } from "./LeftOut.tsx";
import { useLayout } from "./layout.ts";
import { startsClosed } from "./patches.ts";
import { usePosition } from "./position.ts";
import { Toolbar } from "./Toolbar.tsx";

const NO_FILES: ReviewFile[] = [];

interface Props {
  task: Task;
  source: Source;
  result: NonNullable<Shown["result"]>;
}

/** Files are known by their paths, so that a newer checkpoint leaves the reader where they were. */
export function Review({ task, source, result }: Props) {
  const { id } = source;
  const [wanted, setSince] = useState<Since>("base");
  const { listing, error, retry } = useFiles(source, wanted);
  const { files: all = NO_FILES, since = wanted, commit = source.commit, filesSinceRun = 0 } = listing ?? {};
  const [filter, setFilter] = useState("");
  const needle = useDeferredValue(filter.trim().toLowerCase());
  const files = useMemo(() => all.filter(({ path }) => path.toLowerCase().includes(needle)), [all, needle]);

  const layout = useLayout();
  const position = usePosition(files);
  const viewed = useViewed(id);
  const struck = useStruckOut(id);
  // Files out of sight are unmounted, so what the reader opened or closed is remembered here.
  const [opened, setOpened] = useState<Record<string, boolean | undefined>>({});
  const [scroller, setScroller] = useState<Element | null>(null);

  const mayComment = useMe().canChange(task) && isOwn(source);
  const mayLeaveOut = mayComment && isChangeable(task) && since === "base";
  const { view } = layout;
  const context = useMemo(() => ({ id, commit, view, scroller, mayComment }), [id, commit, view, scroller, mayComment]);

  const isOpen = (file: ReviewFile) =>
    opened[file.patchId] ?? (viewed.of(file) !== "viewed" && !startsClosed(file, all.length));
  const setOpen = (file: ReviewFile, open: boolean | undefined) => setOpened({ ...opened, [file.patchId]: open });
  function mark(file: ReviewFile, isViewed: boolean): void {
    viewed.mark(file, isViewed);
    setOpen(file, undefined);
  }

  const current = files[position.index];
  function markAndGoOn(file: ReviewFile): void {
    const wasViewed = viewed.of(file) === "viewed";
    mark(file, !wasViewed);
    if (!wasViewed) position.goTo(position.index + 1);
  }
  useCommands("Review", [
    { label: "Next file", keys: "j", keysOnly: true, run: () => position.goTo(position.index + 1) },
    { label: "Previous file", keys: "k", keysOnly: true, run: () => position.goTo(position.index - 1) },
    current && { label: "Mark the file as viewed", icon: Check, keys: "v", run: () => markAndGoOn(current) },
    current && {
      label: "Open or close the file",
      keys: "x",
      keysOnly: true,
      run: () => setOpen(current, !isOpen(current)),
    },
  ]);

  function show(path: string): void {
    const file = files.find((other) => other.path === path);
    if (file) setOpen(file, true);
    position.goToPath(path);
    layout.closeDrawer();
  }
  useLinkedFile(scroller ? files : NO_FILES, show);

  return (
    <ReviewContext value={context}>
      <Toolbar
        {...{ source, layout, filesSinceRun, filter }}
        files={all}
        whole={result.diff}
        since={wanted}
        onSince={setSince}
        onFilter={setFilter}
      />
      {error && (
        <div className="panel-inset">
          <Problem error={error} retry={retry} />
        </div>
      )}
      <div className="review">
        {layout.hasTree && <FileTree id={id} files={files} current={current?.path} onChoose={show} />}
        <Virtuoso
          {...position.listProps}
          scrollerRef={(element) => element instanceof Element && setScroller(element)}
          className="changes"
          role="region"
          aria-label="Changes"
          data={files}
          context={{ id, result, isEmpty: listing !== undefined && files.length === 0 }}
          components={ENDS}
          // The first file does not wait for the list to measure itself.
          initialItemCount={Math.min(1, files.length)}
          defaultItemHeight={300}
          increaseViewportBy={{ top: 0, bottom: 600 }}
          computeItemKey={(_, file) => file.path}
          itemContent={(index, file) => (
            <FileDiff
              file={file}
              isCurrent={file === current && files.length > 1}
              open={isOpen(file)}
              onToggle={(open) => setOpen(file, open)}
              viewed={viewed.of(file)}
              onViewed={(isViewed) => {
                mark(file, isViewed);
                // A long file that closes would leave the reader far down among the others.
                if (index === position.index) position.goTo(index);
              }}
              leftOut={mayLeaveOut ? struck.paths.includes(file.path) : undefined}
              onLeaveOut={(on) => struck.strike(file.path, on)}
            />
          )}
        />
      </div>
      {mayComment && struck.paths.length > 0 && <LeavingOut id={id} paths={struck.paths} onDone={struck.clear} />}
    </ReviewContext>
  );
}

/** Follows `?file=` once that file is listed. */
function useLinkedFile(files: ReviewFile[], show: (path: string) => void): void {
  const [search, setSearch] = useSearchParams();
  const path = search.get("file");
  useEffect(() => {
    if (path === null || !files.some((file) => file.path === path)) return;
    show(path);
    setSearch(
      [...search].filter(([name]) => name !== "file"),
      { replace: true },
    );
  });
}

interface Ends {
  context: { id: string; result: Props["result"]; isEmpty: boolean };
}

const ENDS = {
  Header: ({ context: { id, result } }: Ends) =>
    result.leftOut?.length ? (
      <div className="file-slot">
        <LeftOut id={id} paths={result.leftOut} />
      </div>
    ) : null,
  Footer: ({ context: { isEmpty } }: Ends) =>
    isEmpty ? <Empty icon={SearchX} title="No files to show" /> : <div className="file-slot" />,
};
