import { memo, useMemo, useState } from "react";
import { Decoration, Diff, Hunk, type HunkData, parseDiff } from "react-diff-view";
import { count } from "../../ui/format.ts";
import { highlight } from "./highlight.ts";

const LINES_AT_A_TIME = 600;

/** One file's patch, as a unified diff. */
export const Patch = memo(function Patch({ path, text }: { path: string; text: string }) {
  const [limit, setLimit] = useState(LINES_AT_A_TIME);
  // A file that became a link, or the reverse, comes as a deletion and then an addition.
  const parts = useMemo(() => parseDiff(text), [text]);
  const all = useMemo(() => parts.flatMap((part) => part.hunks), [parts]);
  const hunks = useMemo(() => firstLines(all, limit), [all, limit]);
  const tokens = useMemo(() => highlight(path, hunks), [path, hunks]);

  const hidden = all.reduce((sum, hunk) => sum + hunk.changes.length, 0) - limit;
  const [, oldMode, newMode] = /^old mode (\d+)\nnew mode (\d+)$/m.exec(text) ?? [];
  const endsOpen = parts.at(-1)?.newEndingNewLine === false;

  return (
    <>
      {oldMode && (
        <p className="file-note">
          The mode changed from {oldMode} to {newMode}.
        </p>
      )}
      {all.length === 0 && !oldMode && <p className="file-note">No lines changed.</p>}
      {all.length > 0 && (
        <Diff viewType="unified" diffType="modify" hunks={hunks} tokens={tokens}>
          {(shown) =>
            shown.flatMap((hunk) => [
              <Decoration key={`heading ${hunk.content}`}>{hunk.content}</Decoration>,
              <Hunk key={hunk.content} hunk={hunk} />,
            ])
          }
        </Diff>
      )}
      {hidden > 0 && (
        <p className="file-note cluster">
          <button type="button" className="button" onClick={() => setLimit(limit + LINES_AT_A_TIME)}>
            Show more
          </button>
          {count(hidden, "line")} to go
        </p>
      )}
      {hidden <= 0 && endsOpen && <p className="file-note">No newline at the end of the file.</p>}
    </>
  );
});

function firstLines(hunks: HunkData[], limit: number): HunkData[] {
  const shown: HunkData[] = [];
  let room = limit;
  for (const hunk of hunks) {
    if (room <= 0) break;
    shown.push(hunk.changes.length <= room ? hunk : { ...hunk, changes: hunk.changes.slice(0, room) });
    room -= hunk.changes.length;
  }
  return shown;
}
