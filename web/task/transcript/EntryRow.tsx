import { FlaskConical, Package, Shrink } from "lucide-react";
import { type ReactElement, useState } from "react";
import { isCheck } from "../../api/tasks.ts";
import { count } from "../../ui/format.ts";
import { Output } from "../Output.tsx";
import { tokens } from "../usage.ts";
import { useTranscript } from "./context.ts";
import type { Entry, ToolEntry } from "./entries.ts";
import { Fold } from "./Fold.tsx";
import { Given } from "./Given.tsx";
import { Happening } from "./Happening.tsx";
import { Markdown } from "./Markdown.tsx";
import { PlanUpdate, planIn } from "./Plan.tsx";
import { Question } from "./Question.tsx";
import { StepUsage } from "./StepUsage.tsx";
import { ToolCall } from "./ToolCall.tsx";
import { textsIn } from "./tools.ts";

const LOGS = { setup: { icon: Package, label: "Set-up log" }, test: { icon: FlaskConical, label: "Test log" } };
const SUBAGENT_ROWS = 50;

/** `isLive` is set for the last row of a task that is at work. */
export function EntryRow({ entry, isLive = false }: { entry: Entry; isLive?: boolean }) {
  return (
    <div className="entry" data-type={entry.type}>
      <Contents entry={entry} isLive={isLive} />
    </div>
  );
}

function Contents({ entry, isLive }: { entry: Entry; isLive: boolean }): ReactElement {
  const { task } = useTranscript();
  switch (entry.type) {
    case "message":
      return <Message text={entry.text} images={entry.images?.map((n) => `/api/v1/tasks/${task.id}/images/${n}`)} />;
    case "text":
      return <Markdown text={entry.text} />;
    case "model_call":
      return <StepUsage step={entry} />;
    case "tool_call":
      return <Call call={entry} />;
    case "context":
      return <Given {...entry} />;
    case "log":
      return (
        <Fold seq={entry.seq} {...LOGS[entry.source]} startsOpen={isLive || isCheck(task)}>
          <Output text={entry.text} fromEnd />
        </Fold>
      );
    case "compaction": {
      const aside = (
        <span className="truncate">{`from ${tokens(entry.tokensBefore)} to ${tokens(entry.tokensAfter)}`}</span>
      );
      return (
        <Fold seq={entry.seq} icon={Shrink} label="Compacted" aside={aside}>
          <Markdown text={entry.summary} />
        </Fold>
      );
    }
    default:
      return <Happening entry={entry} />;
  }
}

function Message({ text, images = [] }: { text: string; images: string[] | undefined }) {
  return (
    <div className="card prompt">
      <p>{text}</p>
      {images.length > 0 && (
        <p className="cluster">
          {images.map((path, index) => (
            <a key={path} href={path} target="_blank" rel="noreferrer">
              <img src={path} alt={`Attachment ${index + 1}`} />
            </a>
          ))}
        </p>
      )}
    </div>
  );
}

function Call({ call }: { call: ToolEntry }) {
  const steps = planIn(call);
  if (steps) return <PlanUpdate call={call} steps={steps} />;
  const { question } = call.name === "ask_user" && !call.outcome?.isError ? textsIn(call.input) : {};
  if (question) return <Question call={call} question={question} />;
  return <ToolCall call={call}>{call.entries && <Subagent entries={call.entries} />}</ToolCall>;
}

function Subagent({ entries }: { entries: Entry[] }) {
  const [limit, setLimit] = useState(SUBAGENT_ROWS);
  const hidden = entries.length - limit;
  return (
    <div className="subagent">
      {hidden > 0 && (
        <button type="button" className="button quiet" onClick={() => setLimit(limit + SUBAGENT_ROWS)}>
          Show more of {count(hidden, "earlier step")}
        </button>
      )}
      {entries.slice(-limit).map((entry) => (
        <EntryRow key={entry.seq} entry={entry} />
      ))}
    </div>
  );
}
