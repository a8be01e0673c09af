import ReconnectingWebSocket from "partysocket/ws";
import { useEffect, useState, useSyncExternalStore } from "react";
import type { LIVE_PATH } from "../../protocol/api.ts";
import type { Task } from "../../protocol/task.ts";
import { checkSession, queries } from "./client.ts";

/** Only its type is imported, since that file holds the API's schemas. */
const PATH: typeof LIVE_PATH = "/api/v1/live";
/** However many tasks are streaming, the page draws once in this time. */
const BATCH_MS = 16;
const RECOUNT_MS = 500;
const MAX_HELD_CHANGES = 2000;

// Changes are kept beside the query cache, not in it, so that a slow answer cannot overwrite a later change.
let changes: ReadonlyMap<string, Task> = new Map();
let batch: Task[] = [];
let recountIsDue = false;
const listeners = new Set<() => void>();
const moveListeners = new Set<(task: Task, before: Task | undefined) => void>();

export function newer(task: Task, other: Task | undefined): Task {
  return other && other.lastEvent > task.lastEvent ? other : task;
}

/** Takes in a task from the socket, or from the answer to a call. */
export function noteChange(task: Task): void {
  if (batch.push(task) === 1) setTimeout(flush, BATCH_MS);
}

function flush(): void {
  const next = new Map(changes);
  for (const task of batch) {
    const before = next.get(task.id);
    if (newer(task, before) !== task) continue;
    next.set(task.id, task);
    if (task.group !== before?.group || task.archived !== before.archived) noteMove(task, before);
  }
  batch = [];
  publish(next);
  if (next.size > MAX_HELD_CHANGES && !queries.isFetching({ queryKey: ["tasks"] })) void catchUp();
}

function publish(next: ReadonlyMap<string, Task>): void {
  changes = next;
  for (const listener of listeners) listener();
}

/** Rows move by themselves. Only the server can count, and tell what a search finds. */
function noteMove(task: Task, before: Task | undefined): void {
  for (const listener of moveListeners) listener(task, before);
  if (recountIsDue) return;
  recountIsDue = true;
  setTimeout(() => {
    recountIsDue = false;
    void queries.invalidateQueries({ predicate: ({ meta }) => meta?.staleOnMove === true });
  }, RECOUNT_MS);
}

/** Hears of each task that may have changed its group. `before` is unknown the first time. */
export function onMove(listener: (task: Task, before: Task | undefined) => void): () => void {
  moveListeners.add(listener);
  return () => moveListeners.delete(listener);
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function useChanges(): ReadonlyMap<string, Task> {
  return useSyncExternalStore(subscribe, () => changes);
}

export function useChange(id: string): Task | undefined {
  return useSyncExternalStore(subscribe, () => changes.get(id));
}

/** Holds the tab's one socket open. A WebSocket does not count against the browser's six connections to a host. */
export function useLiveConnection(): { offline: boolean } {
  const [offline, setOffline] = useState(false);

  useEffect(() => {
    const url = location.origin.replace(/^http/, "ws") + PATH;
    const socket = new ReconnectingWebSocket(url, [], { minReconnectionDelay: 500, maxReconnectionDelay: 10_000 });
    socket.onmessage = (message) => noteChange(JSON.parse(message.data) as Task);
    socket.onopen = () => {
      setOffline(false);
      void catchUp();
    };
    socket.onclose = () => {
      setOffline(true);
      // A browser does not say why a socket was refused.
      checkSession();
    };
    return () => {
      socket.onclose = null;
      socket.close();
    };
  }, []);

  return { offline };
}

/**
 * Whatever was asked for before the socket opened, answered yet or not, may lack a change. The changes that were
 * held until then may be out of date too, and the new answers make them needless.
 */
async function catchUp(): Promise<void> {
  const outdated = changes;
  queries.removeQueries({ queryKey: ["tasks"], type: "inactive" });
  // An answer that is on its way is awaited, not dropped: it is what the first screen is drawn from.
  await queries.refetchQueries({ queryKey: ["tasks"], fetchStatus: "fetching" }, { cancelRefetch: false });
  await queries.invalidateQueries({
    predicate: ({ queryKey, state }) => queryKey[0] === "tasks" || state.status === "error",
  });
  publish(new Map([...changes].filter(([id, task]) => outdated.get(id) !== task)));
}
