import { useState } from "react";
import type { UsageReport } from "../../protocol/usage.ts";
import { entriesOf } from "../ui/entries.ts";
import { Segmented } from "../ui/Tabs.tsx";
import { cacheRate, compact, costOf, dayName, percent } from "./figures.ts";

const VIEWS = { models: "Model", repositories: "Repository", users: "Person", days: "Day" };
type View = keyof typeof VIEWS;

export function SpendingTable(report: UsageReport) {
  const [view, setView] = useState<View>("models");
  const busyDays = report.days.filter(({ inputTokens, steps }) => inputTokens || steps).toReversed();
  const rows = view === "days" ? busyDays.map((day) => ({ ...day, name: dayName(day.day) })) : report[view];
  return (
    <div className="stack">
      <div className="cluster spread">
        <h2>Where it went</h2>
        <Segmented label="Group by" value={view} options={entriesOf(VIEWS)} onChange={setView} />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be within the keyboard's reach */}
      <div className="card scrolls" tabIndex={0}>
        <table className="table">
          <thead>
            <tr>
              <th>{VIEWS[view]}</th>
              <th className="number wide-only">Steps</th>
              <th className="number">Input</th>
              <th className="number wide-only">Cached</th>
              <th className="number wide-only">Output</th>
              <th className="number">Cost</th>
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <tr key={row.name}>
                <td>{row.name}</td>
                <td className="number wide-only">{row.steps.toLocaleString("en")}</td>
                <td className="number">{compact(row.inputTokens)}</td>
                <td className="number wide-only">{percent(cacheRate(row))}</td>
                <td className="number wide-only">{compact(row.outputTokens)}</td>
                <td className="number">{costOf(row)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </div>
  );
}
