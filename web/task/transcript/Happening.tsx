import {
  ArrowRightLeft,
  CircleCheck,
  CirclePause,
  CircleSlash,
  CircleX,
  FlaskConical,
  GitBranch,
  GitCommitHorizontal,
  Info,
  type LucideIcon,
  RotateCcw,
  ShieldBan,
  TriangleAlert,
} from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import type { Status } from "../../../protocol/task.ts";
import type { Tone } from "../../ui/Callout.tsx";
import { ExternalLink } from "../../ui/ExternalLink.tsx";
import { LineCounts, VERDICTS } from "../../ui/facts.tsx";
import { count, duration, shortCommit } from "../../ui/format.ts";
import { AllowHost } from "./AllowHost.tsx";
import type { Entry } from "./entries.ts";

type Type = "notice" | "refused_host" | "model_retry" | "model_switch" | "result" | "proof" | "published" | "status";

/** Something that Drydock did or saw, as against what the model said. */
export function Happening({ entry }: { entry: Extract<Entry, { type: Type }> }): ReactElement {
  switch (entry.type) {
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
        <>
          <Note icon={ShieldBan} tone="warning">
            Refused <code>{entry.host}</code>: {entry.reason}
          </Note>
          {entry.allowable && <AllowHost host={entry.host} />}
        </>
      );
    case "model_retry":
      return (
        <Note icon={RotateCcw} tone="warning">
          Asking the model again after {duration(entry.waitMs)}: {entry.reason}
        </Note>
      );
    case "model_switch":
      return (
        <Note icon={ArrowRightLeft} tone="warning">
          Switched from <code>{entry.from}</code> to <code>{entry.to}</code>: {entry.reason}
        </Note>
      );
    case "result":
      return (
        <Note icon={GitCommitHorizontal}>
          Changed {count(entry.diff.files, "file")} in <code>{shortCommit(entry.commit)}</code>{" "}
          <LineCounts {...entry.diff} />
        </Note>
      );
    case "proof": {
      const { label, tone } = VERDICTS[entry.proof.verdict];
      return (
        <Note icon={FlaskConical} tone={tone}>
          {label}. {entry.proof.summary}
        </Note>
      );
    }
    case "published":
      return (
        <Note icon={GitBranch}>
          Pushed <code>{entry.branch}</code>
          {entry.pullRequestUrl && (
            <>
              {" for the "}
              <ExternalLink href={entry.pullRequestUrl}>pull request</ExternalLink>
            </>
          )}
        </Note>
      );
    case "status":
      return <Ending status={entry.status} error={entry.error} />;
  }
}

function Ending({ status, error }: { status: Status; error: string | null }) {
  if (status === "waiting")
    return (
      <Note icon={CirclePause} tone="warning">
        Stopped to wait for a person
      </Note>
    );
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

function Note({ icon: Icon, tone = "neutral", children }: { icon: LucideIcon; tone?: Tone; children: ReactNode }) {
  return (
    <p className="note" data-tone={tone}>
      <Icon />
      <span>{children}</span>
    </p>
  );
}
