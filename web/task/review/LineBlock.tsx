import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useDeferredValue, useMemo } from "react";
import { type ChangeData, Diff, getChangeKey, type RenderGutter, type ViewType } from "react-diff-view";
import { type Block, hunkOf, lineOn } from "./blocks.ts";
import { CommentCard } from "./CommentCard.tsx";
import { type Comment, placeOf, type Side } from "./comments.ts";
import { useReview } from "./context.ts";
import { extensionOf, loadGrammar } from "./grammars.ts";

interface Props {
  path: string;
  block: Block;
  view: ViewType;
  /** The file's comments, each with the line under which it stands. */
  anchors: Map<Comment, ChangeData | undefined>;
  onComment: (side: Side, line: number, extend: boolean) => void;
}

export function LineBlock({ path, block, view, anchors, onComment }: Props) {
  const { mayComment } = useReview();
  const changes = useMemo(() => block.run.slice(block.start, block.end), [block]);
  const hunks = useMemo(() => [hunkOf(changes)], [changes]);
  const tokens = useTokens(path, block);

  const widgets: Record<string, ReactNode[]> = {};
  const selected = [];
  for (const [comment, anchor] of anchors) {
    const { lines, id } = comment;
    if (!anchor || !lines) continue;
    const key = getChangeKey(anchor);
    widgets[key] = [...(widgets[key] ?? []), <CommentCard key={id} comment={comment} />];
    const isWithin = (line = 0) => line >= lines.start && line <= lines.end;
    selected.push(...changes.filter((change) => isWithin(lineOn(lines.side, change))).map(getChangeKey));
  }

  const renderGutter: RenderGutter = ({ change, side }) => {
    const line = lineOn(side, change);
    // An unchanged line goes by its new number.
    if (!mayComment || line === undefined || (side === "old" && change.type === "normal")) return line;
    const label = `Comment on ${placeOf({ lines: { side, start: line, end: line, quote: [] } })}`;
    return (
      <button type="button" aria-label={label} onClick={({ shiftKey }) => onComment(side, line, shiftKey)}>
        {line}
      </button>
    );
  };

  return (
    <Diff
      {...{ hunks, tokens, widgets, renderGutter }}
      viewType={view}
      diffType="modify"
      selectedChanges={selected}
      optimizeSelection
    />
  );
}

/** Lines are drawn plain first. Their colours follow when the page has nothing more pressing to do. */
function useTokens(path: string, block: Block) {
  const extension = extensionOf(path);
  const { data } = useQuery({
    queryKey: ["highlighter", extension],
    queryFn: async () => {
      const [{ highlight }, grammar] = await Promise.all([import("./highlight.ts"), loadGrammar(extension)]);
      return (lines: Block) => highlight(grammar, lines);
    },
    staleTime: Number.POSITIVE_INFINITY,
    structuralSharing: false,
  });
  const highlighter = useDeferredValue(data ?? null, null);
  return useMemo(() => highlighter?.(block), [highlighter, block]);
}
