import { useQuery } from "@tanstack/react-query";
import { ChevronRight, CircleMinus, MessageSquarePlus, Undo2 } from "lucide-react";
import { imageTypeOf } from "../../../protocol/image-types.ts";
import type { ReviewFile } from "../../../protocol/review.ts";
import { patchPath } from "../../api/contents.ts";
import { Badge } from "../../ui/Badge.tsx";
import { Problem } from "../../ui/Callout.tsx";
import { Checkbox } from "../../ui/Field.tsx";
import { LineCounts } from "../../ui/facts.tsx";
import { MoreMenu } from "../../ui/Menu.tsx";
import { LINE_HEIGHT_PX } from "./blocks.ts";
import { LooseComments } from "./CommentCard.tsx";
import { useReview } from "./context.ts";
import { useComments, type Viewed } from "./drafts.ts";
import { useGradually } from "./gradually.ts";
import { Images } from "./Images.tsx";
import { Patch } from "./Patch.tsx";
import { patchQuery, whyClosed, whyUnshown } from "./patches.ts";

const BADGES = {
  added: ["Added", "success"],
  deleted: ["Deleted", "danger"],
  renamed: ["Renamed", "accent"],
} as const;

interface Props {
  file: ReviewFile;
  isCurrent: boolean;
  open: boolean;
  onToggle: (open: boolean) => void;
  viewed: Viewed;
  onViewed: (viewed: boolean) => void;
  /** Undefined where files cannot be left out. */
  leftOut: boolean | undefined;
  onLeaveOut: (leftOut: boolean) => void;
}

export function FileDiff({ file, isCurrent, open, onToggle, viewed, onViewed, leftOut, onLeaveOut }: Props) {
  const { id, commit, mayComment } = useReview();
  const { add } = useComments(id);
  const badge = file.change === "modified" ? undefined : BADGES[file.change];

  function commentOnFile(): void {
    add({ path: file.path, blob: file.newBlob, commit });
    onToggle(true);
  }

  return (
    <div className="file-slot" data-path={file.path}>
      <article className="card file" aria-label={file.path} data-current={isCurrent} data-left-out={leftOut}>
        <div className="file-heading">
          <button type="button" aria-expanded={open} onClick={() => onToggle(!open)}>
            <ChevronRight className="chevron" />
            <code>
              {file.oldPath && <span className="muted">{file.oldPath} → </span>}
              {file.path}
            </code>
            {badge && <Badge tone={badge[1]}>{badge[0]}</Badge>}
            {viewed === "changed" && <Badge tone="warning">Changed since viewed</Badge>}
            {!open && <span className="muted fact">{whyClosed(file)}</span>}
            {file.additions + file.deletions > 0 && <LineCounts {...file} />}
          </button>
          <Checkbox checked={viewed === "viewed"} onChange={onViewed}>
            Viewed
          </Checkbox>
          {mayComment && (
            <MoreMenu
              label="More for this file"
              items={[
                { label: "Comment on the file", icon: MessageSquarePlus, run: commentOnFile },
                leftOut === false && { label: "Leave out", icon: CircleMinus, run: () => onLeaveOut(true) },
                leftOut && { label: "Keep", icon: Undo2, run: () => onLeaveOut(false) },
              ]}
            />
          )}
        </div>
        {open && <Contents file={file} />}
      </article>
    </div>
  );
}

function Contents({ file }: { file: ReviewFile }) {
  const imageType = imageTypeOf(file);
  const path = patchPath(useReview().id, file.patchId);
  const unshown = whyUnshown(file);
  return (
    <>
      {imageType && <Images key={file.patchId} file={file} type={imageType} />}
      {unshown && !(imageType && file.binary) && (
        <p className="file-note">
          {unshown}{" "}
          <a href={path} download={`${file.path}.patch`}>
            Download its patch
          </a>
        </p>
      )}
      {unshown ? <LooseComments file={file} /> : <Lines key={file.patchId} file={file} />}
    </>
  );
}

function Lines({ file }: { file: ReviewFile }) {
  const { data, error, refetch } = useQuery(patchQuery(useReview().id, file));
  const text = useGradually(data);
  if (error) return <Problem error={error} retry={refetch} />;
  // Holding about the right height keeps files further down from loading before they are in view.
  const lines = file.additions + file.deletions + (file.change === "modified" ? 8 : 1);
  const isWhole = text !== undefined && text === data;
  return (
    <div aria-busy={!isWhole} style={isWhole ? undefined : { minHeight: lines * LINE_HEIGHT_PX }}>
      {text !== undefined && <Patch file={file} text={text} />}
    </div>
  );
}
