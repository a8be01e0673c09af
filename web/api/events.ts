import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import type { TaskEvent } from "../../protocol/events.ts";
import type { Task } from "../../protocol/task.ts";
import { client, queries } from "./client.ts";

const PAGE = 1000;
const PAGES_HELD = 4;

/** The events numbered above `after`, up to and including `until`. */
interface Range {
  after: number;
  until: number;
}

interface Held extends Range {
  events: TaskEvent[];
}

/**
 * A bounded window on a task's newest events, which follows `lastEvent`. One request is out at a time,
 * so a burst of changes arrives as one batch.
 */
export function useEvents({ id, lastEvent }: Task) {
  const [pages, setPages] = useState(PAGES_HELD);
  // The window moves by whole pages, so that rows do not shift with every event.
  const after = Math.max(0, Math.ceil(lastEvent / PAGE) - pages) * PAGE;
  const queryKey = ["events", id];

  const { data, error, isFetching, refetch } = useQuery({
    queryKey,
    queryFn: ({ signal }) => moveWindow(id, queries.getQueryData<Held>(queryKey), { after, until: lastEvent }, signal),
    structuralSharing: false,
    gcTime: 60_000,
  });

  const behind = data !== undefined && (data.until < lastEvent || data.after > after);
  useEffect(() => {
    if (behind && !isFetching && !error) void refetch({ cancelRefetch: false });
  });

  return {
    events: data?.events,
    error,
    retry: () => void refetch(),
    loadEarlier: data?.after ? () => setPages(pages + 1) : undefined,
  };
}

/** Keeps what is held of the wanted range, and fetches only the rest. */
async function moveWindow(id: string, held: Held | undefined, wanted: Range, signal: AbortSignal): Promise<Held> {
  const kept = held?.events.filter(({ seq }) => seq > wanted.after) ?? [];
  const first = kept[0]?.seq ?? wanted.after + 1;
  const last = kept.at(-1)?.seq ?? wanted.after;
  const [earlier, later] = await Promise.all([
    fetchRange(id, { after: wanted.after, until: first - 1 }, signal),
    fetchRange(id, { after: last, until: wanted.until }, signal),
  ]);
  return { ...wanted, events: [...earlier, ...kept, ...later] };
}

async function fetchRange(id: string, { after, until }: Range, signal: AbortSignal): Promise<TaskEvent[]> {
  if (after >= until) return [];
  const query = { after, limit: Math.min(PAGE, until - after) };
  const { items } = await client.call("listEvents", { params: { id }, query, signal });
  const last = items.at(-1);
  return last ? [...items, ...(await fetchRange(id, { after: last.seq, until }, signal))] : [];
}
