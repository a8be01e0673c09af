import { Bar, CartesianGrid, ComposedChart, Line, Tooltip, XAxis, YAxis } from "recharts";
import type { UsageReport } from "../../protocol/usage.ts";
import { dayName } from "./figures.ts";

type Day = UsageReport["days"][number];

export interface Series {
  name: string;
  /** One of the theme's. */
  colour: string;
  of: (day: Day) => number | null;
}

export interface DayChartProps {
  title: string;
  days: Day[];
  /** Amounts stack as bars. Rates and times are lines. */
  kind: "counts" | "amounts" | "rates" | "times";
  series: Series[];
  format: (value: number) => string;
}

const AXIS = { tickLine: false, axisLine: false, tick: { fill: "var(--muted)", fontSize: 11 } };
const TOOLTIP = { background: "var(--floating)", border: "1px solid var(--line)", borderRadius: 6 };

export default function DayChart({ title, days, kind, series, format }: DayChartProps) {
  return (
    <ComposedChart
      responsive
      width="100%"
      height="100%"
      data={days}
      aria-label={`${title} by day`}
      margin={{ top: 8, right: 8 }}
    >
      <CartesianGrid vertical={false} stroke="var(--line)" />
      <XAxis {...AXIS} dataKey="day" scale="band" tickFormatter={dayName} minTickGap={32} />
      <YAxis
        {...AXIS}
        width={56}
        tickFormatter={format}
        allowDecimals={kind !== "counts"}
        domain={[0, kind === "rates" ? 1 : "auto"]}
      />
      <Tooltip
        isAnimationActive={false}
        contentStyle={TOOLTIP}
        itemStyle={{ color: "var(--text)", padding: 0 }}
        cursor={{ stroke: "var(--edge)" }}
        labelFormatter={(day) => dayName(String(day))}
        formatter={(value) => format(Number(value))}
      />
      {series.map(({ name, colour, of }) => {
        const common = { name, dataKey: of, fill: colour, isAnimationActive: false };
        return kind === "counts" || kind === "amounts" ? (
          <Bar key={name} {...common} stackId="day" maxBarSize={28} />
        ) : (
          <Line key={name} {...common} stroke={colour} strokeWidth={1.5} dot={{ r: 1.5 }} connectNulls />
        );
      })}
    </ComposedChart>
  );
}
