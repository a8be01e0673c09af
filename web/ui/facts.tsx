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
import { type DiffSize, isAtRest, type Status, type Task, type Verdict } from "../../protocol/task.ts";
import { Badge } from "./Badge.tsx";
import type { Tone } from "./Callout.tsx";
import { duration } from "./format.ts";

const PHASES: Record<Status, [label: string, tone: Tone, icon: LucideIcon]> = {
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
  const [label, tone, Icon] = PHASES[status];
  return (
    <span className="fact phase" data-tone={tone}>
      <Icon className={Icon === LoaderCircle ? "spin" : undefined} />
      {label}
    </span>
  );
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
    <span className="fact elapsed" title={`Started ${new Date(startedAt).toLocaleString()}`}>
      {duration(end - Date.parse(startedAt))}
    </span>
  );
}
