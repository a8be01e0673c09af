import {
  Check,
  ChevronRight,
  type LucideIcon,
  MessageSquare,
  SquareArrowRight,
  SquareDot,
  SquareMinus,
  SquarePlus,
} from "lucide-react";
import { useEffect, useMemo, useRef } from "react";
import { Virtuoso, type VirtuosoHandle } from "react-virtuoso";
import type { ReviewFile } from "../../../protocol/review.ts";
import type { Tone } from "../../ui/Callout.tsx";
import { useChoice } from "../../ui/choice.ts";
import { isWritten } from "./comments.ts";
import { useComments, useViewed } from "./drafts.ts";
import { treeRows } from "./tree.ts";

const ROW_HEIGHT_PX = 26;

const CHANGES: Record<ReviewFile["change"], [LucideIcon, Tone]> = {
  added: [SquarePlus, "success"],
  modified: [SquareDot, "warning"],
  deleted: [SquareMinus, "danger"],
  renamed: [SquareArrowRight, "accent"],
};

interface Props {
  id: string;
  files: ReviewFile[];
  current: string | undefined;
  onChoose: (path: string) => void;
}

export function FileTree({ id, files, current, onChoose }: Props) {
  const { chosen: closed, choose: close } = useChoice();
  const rows = useMemo(() => treeRows(files, closed), [files, closed]);
  const viewed = useViewed(id);
  const commented = new Set(
    useComments(id)
      .comments.filter(isWritten)
      .map(({ path }) => path),
  );

  const list = useRef<VirtuosoHandle>(null);
  const index = useMemo(() => rows.findIndex(({ path }) => path === current), [rows, current]);
  useEffect(() => {
    if (index > 0) list.current?.scrollIntoView({ index });
  }, [index]);

  return (
    <Virtuoso
      ref={list}
      role="navigation"
      aria-label="Files"
      className="file-tree"
      tabIndex={-1}
      data={rows}
      fixedItemHeight={ROW_HEIGHT_PX}
      computeItemKey={(_, { path }) => path}
      itemContent={(_, { path, name, depth, file }) => {
        const shared = { title: path, style: { paddingLeft: 8 + 12 * Math.min(depth, 8) } };
        if (!file) {
          const isOpen = !closed.includes(path);
          return (
            <button type="button" {...shared} aria-expanded={isOpen} onClick={() => close(path, isOpen)}>
              <ChevronRight className="chevron" />
              <span className="truncate">{name}</span>
            </button>
          );
        }
        const [Icon, tone] = CHANGES[file.change];
        return (
          <button type="button" {...shared} aria-current={path === current} onClick={() => onChoose(path)}>
            <Icon data-tone={tone} role="img" aria-label={file.change} />
            <span className="truncate">{name}</span>
            {commented.has(path) && <MessageSquare role="img" aria-label="has comments" />}
            {viewed.of(file) === "viewed" && <Check role="img" aria-label="viewed" />}
          </button>
        );
      }}
    />
  );
}
