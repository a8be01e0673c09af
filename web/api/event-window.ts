import type { TaskEvent } from "../../protocol/events.ts";

/** However long a task is, a page holds about this much of it. */
const MOST = { events: 3000, characters: 4_000_000 };

interface Batch {
  events: TaskEvent[];
  characters: number;
}

/** An unbroken stretch of a task's events. */
export interface EventWindow {
  batches: Batch[];
  hasEarlier: boolean;
  /** The number up to which every event has been seen. Null once the window has let go of the newest. */
  liveFrom: number | null;
}

export const EMPTY: EventWindow = { batches: [], hasEarlier: false, liveFrom: null };

export function eventsIn({ batches }: EventWindow): TaskEvent[] {
  return batches.flatMap(({ events }) => events);
}

/** Makes room by letting go of the oldest events. */
export function withLater(window: EventWindow, events: TaskEvent[], liveFrom: number | null): EventWindow {
  const all = [...window.batches, ...batchOf(events)];
  const batches = fitted(all.toReversed()).reverse();
  return { batches, hasEarlier: window.hasEarlier || batches.length < all.length, liveFrom };
}

/** Makes room by letting go of the newest events. */
export function withEarlier(window: EventWindow, events: TaskEvent[], hasEarlier: boolean): EventWindow {
  const all = [...batchOf(events), ...window.batches];
  const batches = fitted(all);
  return { batches, hasEarlier, liveFrom: batches.length < all.length ? null : window.liveFrom };
}

function batchOf(events: TaskEvent[]): Batch[] {
  return events.length ? [{ events, characters: JSON.stringify(events).length }] : [];
}

/** The first batches that fit, and always one. */
function fitted(batches: Batch[]): Batch[] {
  const room = { ...MOST };
  return batches.filter(({ events, characters }, index) => {
    room.events -= events.length;
    room.characters -= characters;
    return index === 0 || (room.events >= 0 && room.characters >= 0);
  });
}
