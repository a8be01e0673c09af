import { useInfiniteQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { BatchSummary } from "../../protocol/api/batches.ts";
import { Badge } from "../ui/Badge.tsx";
import { Problem } from "../ui/Callout.tsx";
import { moment } from "../ui/format.ts";
import { batchesQuery } from "./queries.ts";

const OUTCOMES = [
  ["pending", "starting", "neutral"],
  ["started", "started", "success"],
  ["skipped", "skipped", "neutral"],
  ["failed", "not started", "danger"],
] as const;

export function startedBy({ trigger, automationId, submitter }: BatchSummary): string {
  if (trigger === "person") return automationId ? "On request" : `By ${submitter}`;
  return trigger === "schedule" ? "On schedule" : "By webhook";
}

/** The runs of an automation, or else the batches that people started. `children` stand in for an empty list. */
export function Batches({ automation, children }: { automation?: string; children: ReactNode }) {
  const { data, error, refetch, hasNextPage, fetchNextPage, isFetchingNextPage } = useInfiniteQuery(
    batchesQuery(automation),
  );
  if (!data) return <Problem error={error} retry={refetch} />;
  if (data.length === 0) return children;
  return (
    <>
      <ul className="card rows">
        {data.map((batch) => (
          <li key={batch.id} className="cluster automation-row">
            <div className="grow">
              <Link href={`/batches/${batch.id}`}>{automation ? moment(batch.createdAt) : batch.title}</Link>
              <p className="muted">
                {[startedBy(batch), !automation && moment(batch.createdAt), batch.reason].filter(Boolean).join(" · ")}
              </p>
            </div>
            {OUTCOMES.filter(([outcome]) => batch.counts[outcome] > 0).map(([outcome, word, tone]) => (
              <Badge key={outcome} tone={tone}>
                {batch.counts[outcome]} {word}
              </Badge>
            ))}
          </li>
        ))}
      </ul>
      {hasNextPage && (
        <button type="button" className="button" disabled={isFetchingNextPage} onClick={() => fetchNextPage()}>
          Show more
        </button>
      )}
    </>
  );
}
