import {
  CircleCheck,
  CircleSlash,
  CircleX,
  FlaskConical,
  GitBranch,
  GitCommitHorizontal,
  Info,
  type LucideIcon,
  Package,
  RotateCcw,
  ShieldBan,
  TriangleAlert,
} from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import type { Status } from "../../../protocol/task.ts";
import type { Tone } from "../../ui/Callout.tsx";
import { LineCounts, VERDICTS } from "../../ui/facts.tsx";
import { count, duration } from "../../ui/format.ts";
import { Terminal } from "../Terminal.tsx";
import type { Entry } from "./entries.ts";
import { Fold, type FoldState } from "./Fold.tsx";
import { Markdown } from "./Markdown.tsx";
import { ToolCall } from "./ToolCall.tsx";

const LOGS = { setup: { icon: Package, label: "Set-up log" }, test: { icon: FlaskConical, label: "Test log" } };

export function EntryRow({ entry, isLive, fold }: { entry: Entry; isLive: boolean; fold: FoldState }): ReactElement {
  switch (entry.type) {
    case "message":
      return <p className="card prompt">{entry.text}</p>;
    case "text":
      return <Markdown text={entry.text} />;
    case "tool_call":
      return <ToolCall call={entry} fold={fold} />;
    case "log":
      return (
        <Fold {...fold} {...LOGS[entry.source]} open={fold.open ?? isLive}>
          <Terminal text={entry.text} fromEnd />
        </Fold>
      );
    case "notice":
      return entry.level === "warning" ? (
        <Note icon={TriangleAlert} tone="warning">
          {entry.text}
        </Note>
      ) : (
        <Note icon={Info}>{entry.text}</Note>
      );
    case "refused_host":
      return (
        <Note icon={ShieldBan} tone="warning">
          Refused a connection to <code>{entry.host}</code>. {entry.reason}
        </Note>
      );
    case "model_retry":
      return (
        <Note icon={RotateCcw} tone="warning">
          Asking the model again after {duration(entry.waitMs)}: {entry.reason}
        </Note>
      );
    case "result":
      return (
        <Note icon={GitCommitHorizontal}>
          Changed {count(entry.diff.files, "file")} in <code>{entry.commit.slice(0, 7)}</code>{" "}
          <LineCounts {...entry.diff} />
        </Note>
      );
    case "proof":
      return (
        <Note icon={FlaskConical} tone={VERDICTS[entry.proof.verdict].tone}>
          {VERDICTS[entry.proof.verdict].label}
          {entry.proof.command && ": "}
          <code>{entry.proof.command}</code>
        </Note>
      );
    case "published":
      return (
        <Note icon={GitBranch}>
          Pushed <code>{entry.branch}</code>
          {entry.pullRequestUrl && (
            <>
              {" for the "}
              <a href={entry.pullRequestUrl} target="_blank" rel="noreferrer">
                pull request
              </a>
            </>
          )}
        </Note>
      );
    case "status":
      return <Ending status={entry.status} error={entry.error} />;
  }
}

function Ending({ status, error }: { status: Status; error: string | null }) {
  if (status === "cancelled") return <Note icon={CircleSlash}>Cancelled</Note>;
  return status === "failed" ? (
    <Note icon={CircleX} tone="danger">
      Failed{error && `: ${error}`}
    </Note>
  ) : (
    <Note icon={CircleCheck} tone="success">
      Completed
    </Note>
  );
}

/** Something that Drydock did or saw, as against what the model said. */
function Note({ icon: Icon, tone = "neutral", children }: { icon: LucideIcon; tone?: Tone; children: ReactNode }) {
  return (
    <p className="note" data-tone={tone}>
      <Icon />
      <span>{children}</span>
    </p>
  );
}
