import type { UsageReport } from "../../protocol/usage.ts";
import { count, dollars } from "../ui/format.ts";
import { lazily } from "../ui/lazily.tsx";
import type { DayChartProps } from "./DayChart.tsx";
import { cacheRate, compact, costOf, mergeRate, percent, startTime } from "./figures.ts";

const DayChart = lazily<DayChartProps>(() => import("./DayChart.tsx"));

export function Panels({ total, days }: UsageReport) {
  return (
    <div className="usage-panels">
      <Panel
        title="Tasks"
        figure={total.tasks.toLocaleString("en")}
        note={`${total.completed.toLocaleString("en")} completed, ${total.failed.toLocaleString("en")} failed`}
        days={days}
        kind="counts"
        format={compact}
        series={[
          { name: "Completed", colour: "var(--success-fill)", of: (day) => day.completed },
          { name: "Failed", colour: "var(--danger-fill)", of: (day) => day.failed },
          { name: "Cancelled", colour: "var(--edge)", of: (day) => day.cancelled },
          {
            name: "Under way",
            colour: "var(--accent-fill)",
            of: (day) => day.tasks - day.completed - day.failed - day.cancelled,
          },
        ]}
      />
      <Panel
        title="Merge rate"
        figure={percent(mergeRate(total))}
        note={`${count(total.merged, "pull request")} merged, ${total.closed.toLocaleString("en")} closed`}
        days={days}
        kind="rates"
        format={percent}
        series={[{ name: "Merged", colour: "var(--magenta-fill)", of: mergeRate }]}
      />
      <Panel
        title="Cost"
        figure={costOf(total)}
        note={
          total.unpricedCalls
            ? `${count(total.unpricedCalls, "call")} had no known price`
            : `${compact(total.inputTokens + total.outputTokens)} tokens, ${percent(cacheRate(total))} of input cached`
        }
        days={days}
        kind="amounts"
        format={(cost) => dollars(cost).replace(/\.00$/, "")}
        series={[{ name: "Known cost", colour: "var(--accent-fill)", of: (day) => day.cost || null }]}
      />
      <Panel
        title="Start time"
        figure={startTime(total.medianStartMs)}
        note="Median, from submission until the agent runs"
        days={days}
        kind="times"
        format={startTime}
        series={[
          { name: "Median", colour: "var(--accent-fill)", of: (day) => day.medianStartMs },
          { name: "95th percentile", colour: "var(--warning-fill)", of: (day) => day.slowStartMs },
        ]}
      />
    </div>
  );
}

function Panel({ figure, note, ...chart }: DayChartProps & { figure: string; note: string }) {
  const { title, days, series } = chart;
  const hasPoints = days.some((day) => series.some(({ of }) => of(day) !== null));
  return (
    <section className="card usage-panel" aria-label={title}>
      <h2>{title}</h2>
      <p>
        <strong>{figure}</strong> <span className="muted">{note}</span>
      </p>
      <div className="usage-chart">
        {hasPoints ? <DayChart {...chart} /> : <p className="empty">Nothing to draw yet</p>}
      </div>
      {hasPoints && series.length > 1 && (
        <ul className="cluster muted usage-legend">
          {series.map(({ name, colour }) => (
            <li key={name}>
              <i style={{ background: colour }} /> {name}
            </li>
          ))}
        </ul>
      )}
    </section>
  );
}
