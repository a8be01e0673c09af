import { useMutation, useQuery } from "@tanstack/react-query";
import ReconnectingWebSocket from "partysocket/ws";
import { useEffect, useEffectEvent, useMemo, useState } from "react";
import type { TaskEvent } from "../../protocol/events.ts";
import type { HistoryQuery } from "../../protocol/review.ts";
import type { Task } from "../../protocol/task.ts";
import { client } from "./client.ts";
import { EMPTY, type EventWindow, eventsIn, withEarlier, withLater } from "./event-window.ts";

const PAGE = { limit: 400, maxBytes: 500_000 };
/** A page that has missed more than this skips to the newest, and does not read its way there. */
const MOST_MISSED = 5000;

export type End = "oldest" | "newest";

/**
 * A bounded window on one attempt's events. It opens at one end and grows on request. At the newest end it follows a
 * socket, unless that would push out what the reader has scrolled back to.
 */
export function useEvents({ id, lastEvent }: Task, attempt: number, isFollowing: () => boolean) {
  const read = (query: Partial<HistoryQuery>) =>
    client.call("listEvents", { params: { id }, query: { ...PAGE, ...query, attempt } });

  async function withNextPage(window: EventWindow): Promise<EventWindow> {
    const after = eventsIn(window).at(-1)?.seq ?? 0;
    const { items, more } = await read({ after });
    return withLater(window, items, more ? null : Math.max(lastEvent, items.at(-1)?.seq ?? after));
  }

  const [opening, setOpening] = useState({ end: "newest" as End, times: 0 });
  const opened = useQuery({
    queryKey: ["events", id, attempt, opening],
    queryFn: async () => {
      if (opening.end === "oldest") return withNextPage(EMPTY);
      const { items, more } = await read({ from: "newest" });
      return withLater({ ...EMPTY, hasEarlier: more }, items, Math.max(lastEvent, items.at(-1)?.seq ?? 0));
    },
    structuralSharing: false,
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
  });

  // What the window has become since it was opened. A late answer for an earlier opening changes nothing.
  const [grown, setGrown] = useState<{ from: EventWindow; window: EventWindow }>();
  const from = opened.data;
  const window = grown && grown.from === from ? grown.window : from;
  function change(update: (window: EventWindow) => EventWindow): void {
    if (from) setGrown((last) => ({ from, window: update(last?.from === from ? last.window : from) }));
  }

  const events = useMemo(() => window && eventsIn(window), [window]);
  const page = useMutation({
    mutationFn: async (side: "earlier" | "later") => {
      if (!window) return;
      if (side === "later") return withNextPage(window).then((next) => change(() => next));
      const before = events?.[0]?.seq;
      const { items, more } = await read({ from: "newest", before });
      change((now) => (now.batches[0]?.events[0]?.seq === before ? withEarlier(now, items, more) : now));
    },
  });

  const open = (end: End) => setOpening(({ times }) => ({ end, times: times + 1 }));
  const liveFrom = window?.liveFrom ?? null;
  useSocket(id, from, liveFrom, (batch) => {
    const newest = batch.at(-1)?.seq ?? 0;
    const following = isFollowing();
    if (following && lastEvent - newest > MOST_MISSED) return open("newest");
    change((now) => {
      const seen = now.liveFrom;
      if (seen === null || seen >= newest) return now;
      const fresh = batch.filter((event) => event.seq > seen && (event.attempt ?? attempt) === attempt);
      const next = withLater(now, fresh, newest);
      const pushesOut = now.batches.length > 0 && next.batches[0] !== now.batches[0];
      return pushesOut && !following ? { ...now, liveFrom: null } : next;
    });
  });

  return {
    events,
    /** Changes whenever the window is opened afresh. */
    opening,
    open,
    error: opened.error ?? page.error,
    retry: () => (opened.error ? void opened.refetch() : page.variables && page.mutate(page.variables)),
    isLoading: page.isPending,
    loadEarlier: window?.hasEarlier ? () => page.mutate("earlier") : undefined,
    loadLater: window && liveFrom === null ? () => page.mutate("later") : undefined,
  };
}

/** Hands over the events that follow number `after`. A socket that is cut off goes on from where `after` then stands. */
function useSocket(id: string, opened: unknown, after: number | null, onEvents: (events: TaskEvent[]) => void): void {
  const address = useEffectEvent(
    () => `${location.origin.replace(/^http/, "ws")}/api/v1/tasks/${id}/events?after=${after}`,
  );
  const take = useEffectEvent(onEvents);
  const isWanted = after !== null;

  useEffect(() => {
    if (!opened || !isWanted) return;
    const socket = new ReconnectingWebSocket(() => address(), [], {
      minReconnectionDelay: 500,
      maxReconnectionDelay: 10_000,
    });
    socket.onmessage = ({ data }) => {
      const events: TaskEvent[] = JSON.parse(data);
      if (events.length) take(events);
    };
    return () => {
      socket.onmessage = null;
      socket.close();
    };
  }, [opened, isWanted]);
}
