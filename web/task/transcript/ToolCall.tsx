import { diffLines } from "diff";
import { LoaderCircle } from "lucide-react";
import { useMemo } from "react";
import { LineCounts } from "../../ui/facts.tsx";
import { Terminal } from "../Terminal.tsx";
import type { ToolEntry } from "./entries.ts";
import { Fold, type FoldState } from "./Fold.tsx";
import { describeCall, type Replacement } from "./tools.ts";

/** An edit of up to this many lines is shown without being asked for. */
const SHORT_EDIT = 16;

export function ToolCall({ call: { name, input, outcome }, fold }: { call: ToolEntry; fold: FoldState }) {
  const { request, replacement, ...heading } = useMemo(() => describeCall(name, input), [name, input]);
  const edit = useMemo(() => replacement && compare(replacement), [replacement]);
  const failed = outcome?.isError ?? false;

  return (
    <Fold
      {...heading}
      {...fold}
      open={fold.open ?? (edit !== undefined && edit.lines <= SHORT_EDIT && !failed)}
      aside={
        <>
          {edit && !failed && <LineCounts {...edit} />}
          {failed && (
            <span className="badge" data-tone="danger">
              Failed
            </span>
          )}
          {!outcome && <LoaderCircle className="spin" role="img" aria-label="Running" />}
        </>
      }
    >
      {request && <pre className="request">{request}</pre>}
      {edit && <Edit parts={edit.parts} />}
      {outcome && (failed || !edit) && <Terminal text={outcome.output || "(no output)"} />}
    </Fold>
  );
}

interface Part {
  value: string;
  added?: boolean;
  removed?: boolean;
}

function compare({ before, after }: Replacement) {
  // Comparing two long, unrelated texts would hold up the page. Those are shown one after the other.
  const parts: Part[] = diffLines(before, after, { ignoreNewlineAtEof: true, maxEditLength: 400 }) ?? [
    { value: before, removed: true },
    { value: after, added: true },
  ];
  const total = (some: Part[]) => some.reduce((sum, { value }) => sum + linesOf(value).length, 0);
  return {
    parts: parts.filter(({ value }) => value),
    lines: total(parts),
    additions: total(parts.filter(({ added }) => added)),
    deletions: total(parts.filter(({ removed }) => removed)),
  };
}

function linesOf(text: string): string[] {
  return text ? text.replace(/\n$/, "").split("\n") : [];
}

function Edit({ parts }: { parts: Part[] }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, also by keyboard
    <pre className="edit" tabIndex={0}>
      {parts.map(({ value, added, removed }, index) => {
        const [Tag, sign] = added
          ? (["ins", "+"] as const)
          : removed
            ? (["del", "−"] as const)
            : (["span", " "] as const);
        return (
          <Tag key={index}>
            {linesOf(value)
              .map((line) => `${sign} ${line}`)
              .join("\n")}
          </Tag>
        );
      })}
    </pre>
  );
}
