import "./tool-call.css";
import { LoaderCircle } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { Badge } from "../../ui/Badge.tsx";
import { LineCounts } from "../../ui/facts.tsx";
import { count } from "../../ui/format.ts";
import { Output } from "../Output.tsx";
import { countLines, type Edit } from "./edits.ts";
import type { ToolEntry } from "./entries.ts";
import { Fold } from "./Fold.tsx";
import { describeCall } from "./tools.ts";

/** An edit of up to this many lines is shown without being asked for. */
const SHORT_EDIT = 16;
const RUNS = { "+": ["ins", "+"], "-": ["del", "−"], " ": ["span", " "] } as const;

/** The children are the rows of a subagent, if the call started one. */
export function ToolCall({ call, children }: { call: ToolEntry; children?: ReactNode }) {
  const { seq, name, input, outcome, step, entries } = call;
  const { request, edits, ...heading } = useMemo(() => describeCall(name, input), [name, input]);
  const failed = outcome?.isError ?? false;
  const calls = entries?.filter(({ type }) => type === "tool_call").length;

  return (
    <Fold
      {...{ ...heading, seq, step }}
      startsOpen={edits && !failed && countLines(edits, "+- ") <= SHORT_EDIT}
      aside={
        <>
          {edits && !failed && <LineCounts additions={countLines(edits, "+")} deletions={countLines(edits, "-")} />}
          {calls ? <Badge>{count(calls, "call")}</Badge> : null}
          {failed && <Badge tone="danger">Failed</Badge>}
          {!outcome && <LoaderCircle className="spin" role="img" aria-label="Running" />}
        </>
      }
    >
      {request && <pre className="request">{request}</pre>}
      {edits?.map((edit, index) => (
        <EditLines key={index} edit={edit} />
      ))}
      {children}
      {outcome && (failed || !(edits || entries)) && <Output text={outcome.output || "(no output)"} />}
    </Fold>
  );
}

function EditLines({ edit: { path, note, runs } }: { edit: Edit }) {
  return (
    <div>
      {path && (
        <p className="edit-path">
          <code>{path}</code> {note}
        </p>
      )}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, also by keyboard */}
      <pre className="edit" tabIndex={0} hidden={runs.length === 0}>
        {runs.map(({ sign, lines }, index) => {
          const [Tag, mark] = RUNS[sign];
          return <Tag key={index}>{lines.map((line) => `${mark} ${line}`).join("\n")}</Tag>;
        })}
      </pre>
    </div>
  );
}
