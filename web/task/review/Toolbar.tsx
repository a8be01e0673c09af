import { Columns2, Download, History, PanelLeft, Search } from "lucide-react";
import { useMemo, useRef } from "react";
import type { ReviewFile } from "../../../protocol/review.ts";
import type { DiffSize } from "../../../protocol/task.ts";
import { useCommands } from "../../ui/commands.ts";
import { LineCounts } from "../../ui/facts.tsx";
import { count } from "../../ui/format.ts";
import { SearchField } from "../../ui/SearchField.tsx";
import { Segmented } from "../../ui/Tabs.tsx";
import { Tooltip } from "../../ui/Tooltip.tsx";
import { download } from "../DownloadLink.tsx";
import { useViewed } from "./drafts.ts";
import type { Since, Source } from "./files.ts";
import type { Layout } from "./layout.ts";

const VIEWS = [
  ["unified", "Unified"],
  ["split", "Split"],
] as const;

const RANGES = [
  ["base", "All changes"],
  ["run", "Since last run"],
] as const;

interface Props {
  source: Source;
  layout: Layout;
  files: ReviewFile[];
  whole: DiffSize;
  since: Since;
  filesSinceRun: number;
  onSince: (since: Since) => void;
  filter: string;
  onFilter: (text: string) => void;
}

export function Toolbar({ source, layout, files, whole, since, filesSinceRun, onSince, filter, onFilter }: Props) {
  const input = useRef<HTMLInputElement>(null);
  const viewed = useViewed(source.id);
  const done = useMemo(() => files.filter((file) => viewed.of(file) === "viewed").length, [files, viewed]);
  const size = since === "base" ? whole : sizeOf(files);
  const hasRange = filesSinceRun > 0 || since === "run";

  useCommands("Review", [
    { label: "Filter the files", icon: Search, keys: "/", run: () => input.current?.focus() },
    { label: "Show or hide the file tree", icon: PanelLeft, keys: "t", run: layout.toggleTree },
    {
      label: "Switch between unified and split",
      icon: Columns2,
      keys: "s",
      run: () => layout.setView(layout.view === "split" ? "unified" : "split"),
    },
    hasRange && {
      label: "Switch between all changes and the last run's",
      icon: History,
      keys: "l",
      run: () => onSince(since === "run" ? "base" : "run"),
    },
  ]);

  return (
    <div className="review-toolbar cluster">
      <Tooltip text="File tree" keys="t">
        <button
          type="button"
          className="button quiet icon"
          aria-label="File tree"
          aria-pressed={layout.hasTree}
          onClick={layout.toggleTree}
        >
          <PanelLeft />
        </button>
      </Tooltip>
      <div className="file-filter wide-only">
        <SearchField
          ref={input}
          label="Filter the files"
          value={filter}
          onChange={onFilter}
          onKeyDown={({ key, currentTarget }) => ["Enter", "Escape"].includes(key) && currentTarget.blur()}
        />
      </div>
      <p className="cluster review-size">
        <strong>{count(size.files, "file")} changed</strong>
        <span className="wide-only">
          <LineCounts {...size} />
        </span>
        {done > 0 && <span className="muted">{done.toLocaleString("en")} viewed</span>}
      </p>
      {hasRange && <Segmented label="Changes to show" value={since} options={RANGES} onChange={onSince} />}
      <div className="wide-only">
        <Segmented label="Layout" value={layout.view} options={VIEWS} onChange={layout.setView} />
      </div>
      <Tooltip text="Download patch">
        <button
          type="button"
          className="button quiet icon wide-only"
          aria-label="Download patch"
          onClick={() => download("diff", source)}
        >
          <Download />
        </button>
      </Tooltip>
    </div>
  );
}

function sizeOf(files: ReviewFile[]): DiffSize {
  const sum = (key: "additions" | "deletions") => files.reduce((total, file) => total + file[key], 0);
  return { files: files.length, additions: sum("additions"), deletions: sum("deletions") };
}
