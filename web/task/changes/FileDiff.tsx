import { useQuery } from "@tanstack/react-query";
import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import type { ChangedFile } from "../../../protocol/task.ts";
import { client } from "../../api/client.ts";
import { Badge } from "../../ui/Badge.tsx";
import { Problem } from "../../ui/Callout.tsx";
import { LineCounts } from "../../ui/facts.tsx";
import { downloadPath } from "../DownloadLink.tsx";
import type { Origin } from "../shown.ts";
import { Patch } from "./Patch.tsx";

/** Past either of these a file starts closed. */
const LARGE = { lines: 500, bytes: 50_000 };
/** Past this, a patch is for an editor and not for a page. */
const MOST_BYTES = 2_000_000;
const LINE_HEIGHT_PX = 20;

const BADGES = {
  added: ["Added", "success"],
  deleted: ["Deleted", "danger"],
  renamed: ["Renamed", "accent"],
} as const;

interface Source extends Origin {
  commit: string;
  file: ChangedFile;
}

interface Props extends Source {
  /** Undefined until the reader has chosen. */
  open: boolean | undefined;
  onToggle: (open: boolean) => void;
  /** Stands at the end of the file's heading. */
  children: ReactNode;
}

export function FileDiff({ open: chosen, onToggle, children, ...source }: Props) {
  const { file } = source;
  const large = !file.binary && (file.additions + file.deletions > LARGE.lines || file.patchBytes > LARGE.bytes);
  const open = chosen ?? !large;
  const badge = file.change === "modified" ? undefined : BADGES[file.change];

  return (
    <div className="file-slot">
      <article className="card file" aria-label={file.path}>
        <div className="file-heading">
          <button type="button" aria-expanded={open} onClick={() => onToggle(!open)}>
            <ChevronRight className="chevron" />
            <code>
              {file.oldPath && <span className="muted">{file.oldPath} → </span>}
              {file.path}
            </code>
            {badge && <Badge tone={badge[1]}>{badge[0]}</Badge>}
            {large && !open && <span className="muted fact">Large diff</span>}
            {!file.binary && <LineCounts {...file} />}
          </button>
          {children}
        </div>
        {open && <Contents {...source} />}
      </article>
    </div>
  );
}

function Contents({ id, attempt, commit, file }: Source) {
  const unshown = file.binary ? "Binary file." : file.patchBytes > MOST_BYTES ? "Too large to show." : undefined;
  const { data, error, refetch } = useQuery({
    queryKey: ["patch", id, commit, file.index],
    queryFn: async () => (await client.download(id, "diff", { attempt, file: file.index })).text(),
    enabled: !unshown,
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 60_000,
  });

  if (unshown) {
    return (
      <p className="file-note">
        {unshown}{" "}
        <a href={downloadPath("diff", { id, attempt, file: file.index })} download={`${file.path}.patch`}>
          Download its patch
        </a>
      </p>
    );
  }
  if (error) return <Problem error={error} retry={() => void refetch()} />;
  // Holding about the right height keeps files further down from loading before they are in view.
  const lines = Math.min(file.additions + file.deletions + 2, LARGE.lines);
  if (data === undefined) return <div aria-busy style={{ height: lines * LINE_HEIGHT_PX }} />;
  return <Patch path={file.path} text={data} />;
}
