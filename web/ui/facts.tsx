import {
  CircleCheck,
  CircleDashed,
  CirclePause,
  CircleSlash,
  CircleX,
  LoaderCircle,
  type LucideIcon,
} from "lucide-react";
import { useEffect, useState } from "react";
import type { DiffSize, Status, Task, Verdict } from "../../protocol/task.ts";
import { isAtRest } from "../../protocol/task-rules.ts";
import { Badge } from "./Badge.tsx";
import type { Tone } from "./Callout.tsx";
import { duration, moment } from "./format.ts";

export const PHASES: Record<Status, [label: string, tone: Tone, icon: LucideIcon]> = {
  queued: ["Queued", "neutral", CircleDashed],
  preparing: ["Preparing", "neutral", LoaderCircle],
  running: ["Running", "accent", LoaderCircle],
  waiting: ["Waiting", "warning", CirclePause],
  verifying: ["Verifying", "warning", LoaderCircle],
  publishing: ["Publishing", "success", LoaderCircle],
  completed: ["Completed", "success", CircleCheck],
  failed: ["Failed", "danger", CircleX],
  cancelled: ["Cancelled", "neutral", CircleSlash],
};

export function Phase({ status }: { status: Status }) {
  const [label, tone] = PHASES[status];
  return (
    <span className="fact phase" data-tone={tone}>
      <PhaseIcon status={status} />
      {label}
    </span>
  );
}

/** For where the status is also given in words. */
export function PhaseIcon({ status }: { status: Status }) {
  const [, tone, Icon] = PHASES[status];
  return <Icon className={Icon === LoaderCircle ? "phase-icon spin" : "phase-icon"} data-tone={tone} />;
}

export const VERDICTS: Record<Verdict, { label: string; tone: Tone }> = {
  passed: { label: "Tests passed", tone: "success" },
  no_worse: { label: "No new failures", tone: "warning" },
  failed: { label: "Tests failed", tone: "danger" },
  untested: { label: "Untested", tone: "neutral" },
};

export function VerdictBadge({ verdict }: { verdict: Verdict }) {
  const { label, tone } = VERDICTS[verdict];
  return <Badge tone={tone}>{label}</Badge>;
}

export function LineCounts({ additions, deletions }: Omit<DiffSize, "files">) {
  return (
    <span className="fact line-counts">
      <span className="additions">+{additions.toLocaleString("en")}</span>
      <span className="deletions">−{deletions.toLocaleString("en")}</span>
    </span>
  );
}

/** How long the latest run took, or has taken so far. */
export function Elapsed({ task: { status, startedAt, endedAt } }: { task: Task }) {
  const [, tick] = useState(0);
  const ticking = !isAtRest(status);
  useEffect(() => {
    if (!ticking) return;
    const timer = setInterval(() => tick((ticks) => ticks + 1), 1000);
    return () => clearInterval(timer);
  }, [ticking]);

  const end = ticking ? Date.now() : endedAt && Date.parse(endedAt);
  if (!startedAt || !end || status === "queued") return null;
  return (
    <span className="fact elapsed" title={`Started ${moment(startedAt)}`}>
      {duration(end - Date.parse(startedAt))}
    </span>
  );
}
