import { useQuery } from "@tanstack/react-query";
import { Fragment, memo, useMemo, useState } from "react";
import { type ChangeData, parseDiff } from "react-diff-view";
import type { ReviewFile } from "../../../protocol/review.ts";
import { blobPath, readText } from "../../api/contents.ts";
import { Problem } from "../../ui/Callout.tsx";
import { WhenNear } from "../WhenNear.tsx";
import { type Block, blocksOf, gapsAround, LINE_HEIGHT_PX, lineOn, unchanged } from "./blocks.ts";
import { blobOn, LooseComments } from "./CommentCard.tsx";
import { type Comment, quoteOf, type Side } from "./comments.ts";
import { useReview } from "./context.ts";
import { useComments } from "./drafts.ts";
import { GAP_HEIGHT_PX, GapBar, type Revealed } from "./GapBar.tsx";
import { LineBlock } from "./LineBlock.tsx";
import { notesOn } from "./notes.ts";

/** One file's patch, with as many of the lines around its changes as the reader has asked for. */
export const Patch = memo(function Patch({ file, text }: { file: ReviewFile; text: string }) {
  const { id, commit, view: chosenView, scroller } = useReview();
  const view = file.oldBlob && file.newBlob ? chosenView : "unified";
  // A file that became a link, or the reverse, comes as a deletion and then an addition.
  const hunks = useMemo(() => parseDiff(text).flatMap((part) => part.hunks), [text]);
  const notes = useMemo(() => notesOn(text), [text]);

  const [revealed, setRevealed] = useState<Record<number, Revealed>>({});
  const { data: source, error } = useSource(id, Object.keys(revealed).length > 0 ? file.newBlob : null);
  const sections = useMemo(
    () =>
      gapsAround(hunks).map((whole, index) => {
        const end = Math.min(whole.end, source ? source.length + 1 : whole.end);
        const { above = 0, below = 0 } = (source && revealed[index]) ?? {};
        const start = Math.min(whole.start + above, end);
        const gap = { ...whole, start, end: Math.max(start, end - below) };
        const before = unchanged(source ?? [], { ...whole, end: gap.start });
        const after = unchanged(source ?? [], { ...whole, start: gap.end, end });
        const hunk = hunks[index];
        return { gap, hunk, runs: [before, after, hunk?.changes ?? []].map((run) => blocksOf(run, view)) };
      }),
    [hunks, source, revealed, view],
  );

  const { comments, add, edit } = useComments(id);
  const own = comments.filter(({ path }) => path === file.path);
  const allLines = () => sections.flatMap(({ runs }) => runs.flatMap((blocks) => blocks[0]?.run ?? []));
  const anchors = new Map<Comment, ChangeData | undefined>(
    own.map((comment) => {
      const { lines, blob } = comment;
      const isCurrent = lines && blob === blobOn(lines.side, file);
      return [comment, isCurrent ? allLines().find((change) => lineOn(lines.side, change) === lines.end) : undefined];
    }),
  );

  /** With `extend`, the line joins the comment that is being written. */
  function commentOn(side: Side, line: number, extend: boolean): void {
    const open = extend ? own.findLast((one) => one.isOpen && one.lines?.side === side && anchors.get(one)) : undefined;
    const [start, end] = [Math.min(line, open?.lines?.start ?? line), Math.max(line, open?.lines?.end ?? line)];
    const isWithin = (number = 0) => number >= start && number <= end;
    const quoted = allLines().filter((change) => isWithin(lineOn(side, change)));
    const lines = { side, start, end, quote: quoteOf(quoted.map(({ content }) => content)) };
    if (open) edit(open.id, { lines });
    else add({ path: file.path, blob: blobOn(side, file), commit, lines });
  }

  const draw = (blocks: Block[] = [], eager = true) =>
    blocks.map((block, index) => (
      <WhenNear
        key={block.start}
        scroller={scroller}
        height={(block.end - block.start) * LINE_HEIGHT_PX}
        eager={eager && index === 0}
      >
        <LineBlock {...{ block, view, anchors }} path={file.path} onComment={commentOn} />
      </WhenNear>
    ));

  return (
    <>
      <LooseComments file={file} except={own.filter((comment) => anchors.get(comment)).map(({ id }) => id)} />
      {notes.map((note) => (
        <p key={note} className="file-note">
          {note}
        </p>
      ))}
      {hunks.length === 0 && notes.length === 0 && <p className="file-note">No lines changed.</p>}
      <Problem error={error} />
      {sections.map(({ gap, hunk, runs: [before, after, changed] }, index) => (
        <Fragment key={index}>
          {draw(before)}
          {gap.start < gap.end && (
            <WhenNear scroller={scroller} height={GAP_HEIGHT_PX} eager={index === 0}>
              <GapBar
                gap={gap}
                heading={hunk?.content}
                revealed={revealed[index]}
                onReveal={(more) => setRevealed({ ...revealed, [index]: more })}
              />
            </WhenNear>
          )}
          {draw(after)}
          {draw(changed, index === 0)}
        </Fragment>
      ))}
    </>
  );
});

function useSource(id: string, blob: string | null) {
  return useQuery({
    queryKey: ["source", id, blob],
    queryFn: async ({ signal }) => (await readText(blobPath(id, blob ?? ""), signal)).replace(/\n$/, "").split("\n"),
    enabled: blob !== null,
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 60_000,
  });
}
