import "./usage.css";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChartColumn } from "lucide-react";
import { useSearchParams } from "wouter";
import { client } from "../api/client.ts";
import { Problem } from "../ui/Callout.tsx";
import { Empty } from "../ui/Empty.tsx";
import { Page } from "../ui/Page.tsx";
import { Segmented } from "../ui/Tabs.tsx";
import { Panels } from "./Panels.tsx";
import { SpendingTable } from "./SpendingTable.tsx";

const SPANS = [7, 30, 90];
const USUAL_SPAN = 30;

export default function UsagePage() {
  const [search, setSearch] = useSearchParams();
  const days = SPANS.find((span) => span === Number(search.get("days"))) ?? USUAL_SPAN;
  const {
    data: report,
    error,
    refetch,
  } = useQuery({
    queryKey: ["usage", days],
    queryFn: ({ signal }) => client.call("getUsage", { query: { days }, signal }),
    placeholderData: keepPreviousData,
  });

  return (
    <Page
      title="Usage"
      about="In the repositories that you can see. Days are in UTC."
      actions={
        <Segmented
          label="Period"
          value={days}
          options={SPANS.map((span) => [span, `${span} days`])}
          onChange={(span) => setSearch({ days: String(span) }, { replace: true })}
        />
      }
    >
      <Problem error={error} retry={refetch} />
      {report &&
        (report.total.tasks || report.models.length ? (
          <Panels {...report} />
        ) : (
          <Empty icon={ChartColumn} title={`No tasks in the last ${days} days`}>
            Once some have run, their outcomes, cost and start times show here.
          </Empty>
        ))}
      {report && report.models.length > 0 && <SpendingTable {...report} />}
    </Page>
  );
}
