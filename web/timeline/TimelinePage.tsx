import "./timeline.css";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { scaleTime } from "d3-scale";
import { ChartGantt } from "lucide-react";
import { Link, useSearchParams } from "wouter";
import type { Lane } from "../../protocol/api/listing.ts";
import { client } from "../api/client.ts";
import { Problem } from "../ui/Callout.tsx";
import { Empty } from "../ui/Empty.tsx";
import { PHASES, PhaseIcon } from "../ui/facts.tsx";
import { count, duration } from "../ui/format.ts";
import { Page } from "../ui/Page.tsx";
import { Segmented } from "../ui/Tabs.tsx";
import { mostAtOnce, type Span, spansOf } from "./spans.ts";

const REFRESH_MS = 2000;
const TICKS = 5;
const DAY_MS = 86_400_000;
const RANGES = [
  [15, "15 min"],
  [60, "1 hour"],
  [1440, "1 day"],
  [10_080, "1 week"],
] as const;
const LEGEND = ["queued", "preparing", "running", "verifying", "publishing", "waiting"] as const;

export default function TimelinePage() {
  const [params, setParams] = useSearchParams();
  const [minutes] = RANGES.find(([value]) => value === Number(params.get("minutes"))) ?? RANGES[1];
  const { data, error, refetch } = useQuery({
    queryKey: ["tasks", "timeline", minutes],
    queryFn: ({ signal }) => client.call("getTimeline", { query: { minutes }, signal }),
    placeholderData: keepPreviousData,
    refetchInterval: REFRESH_MS,
  });
  const now = Date.parse(data?.now ?? "");
  const lanes = (data?.items ?? [])
    .map((lane) => ({ ...lane, spans: spansOf(lane, now - minutes * 60_000, now) }))
    .filter(({ spans }) => spans.length > 0);
  const most = mostAtOnce(lanes.flatMap(({ spans }) => spans));

  return (
    <Page
      title="Timeline"
      about={
        lanes.length > 0
          ? `${data?.more ? "The latest " : ""}${count(lanes.length, "task")}, up to ${most} at once`
          : "Tasks side by side, phase by phase"
      }
      actions={
        <Segmented
          label="The last"
          value={minutes}
          options={RANGES}
          onChange={(to) => setParams({ minutes: String(to) })}
        />
      }
    >
      <Problem error={error} retry={refetch} />
      {lanes.length > 0 && <Chart lanes={lanes} />}
      {data && lanes.length === 0 && (
        <div className="card">
          <Empty icon={ChartGantt} title="No task ran in this time">
            Choose a longer one, or start a task.
          </Empty>
        </div>
      )}
    </Page>
  );
}

/** The axis spans only the time in which something ran, so that short tasks are not slivers. */
function Chart({ lanes }: { lanes: (Lane & { spans: Span[] })[] }) {
  const start = Math.min(...lanes.map(({ spans }) => spans[0]?.from ?? Infinity));
  const end = Math.max(...lanes.map(({ spans }) => spans.at(-1)?.to ?? 0));
  const x = scaleTime([start, Math.max(end, start + TICKS * 1000)], [0, 100]);
  const ticks = x.ticks(TICKS).filter((tick) => x(tick) > 4 && x(tick) < 96);
  const clock = new Intl.DateTimeFormat(undefined, {
    weekday: end - start > DAY_MS ? "short" : undefined,
    hour: "2-digit",
    minute: "2-digit",
    second: ticks.some((tick) => tick.getSeconds() !== 0) ? "2-digit" : undefined,
    hourCycle: "h23",
  });

  return (
    <div className="stack">
      <ul className="cluster legend" aria-label="Phases">
        {LEGEND.map((status) => (
          <li key={status}>
            <i data-phase={status} /> {PHASES[status][0]}
          </li>
        ))}
      </ul>
      <div className="card timeline">
        <div className="axis" aria-hidden>
          {ticks.map((tick) => (
            <span key={tick.getTime()} style={{ left: `${x(tick)}%` }}>
              <time>{clock.format(tick)}</time>
            </span>
          ))}
        </div>
        {lanes.map(({ id, title, status, spans }) => (
          <Link key={id} href={`/tasks/${id}`} className="lane">
            <span className="fact">
              <PhaseIcon status={status} />
              <span className="truncate">{title}</span>
            </span>
            <span className="track">
              {spans.map(({ status: phase, from, to }) => {
                const text = `${PHASES[phase][0]} for ${duration(to - from)}`;
                const style = { left: `${x(from)}%`, width: `${x(to) - x(from)}%` };
                return <i key={from} role="img" aria-label={text} title={text} data-phase={phase} style={style} />;
              })}
            </span>
          </Link>
        ))}
      </div>
    </div>
  );
}
