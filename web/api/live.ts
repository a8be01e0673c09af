import ReconnectingWebSocket from "partysocket/ws";
import { useEffect, useState, useSyncExternalStore } from "react";
import { LIVE_PATH } from "../../protocol/api.ts";
import type { Task } from "../../protocol/task.ts";
import { checkSession, queries } from "./client.ts";

/** However many tasks are streaming, the page draws once in this time. */
const BATCH_MS = 30;

// Changes are kept beside the query cache, not in it, so that a slow answer cannot overwrite a later change.
let changes: ReadonlyMap<string, Task> = new Map();
let batch: Task[] = [];
const listeners = new Set<() => void>();

export function newer(task: Task, other: Task | undefined): Task {
  return other && other.lastEvent > task.lastEvent ? other : task;
}

/** Takes in a task from the socket, or from the answer to a call. */
export function noteChange(task: Task): void {
  if (batch.push(task) === 1) setTimeout(flush, BATCH_MS);
}

function flush(): void {
  const next = new Map(changes);
  for (const task of batch) next.set(task.id, newer(task, next.get(task.id)));
  changes = next;
  batch = [];
  for (const listener of listeners) listener();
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
    const url = location.origin.replace(/^http/, "ws") + LIVE_PATH;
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

/** Whatever was asked for before the socket opened, answered yet or not, may lack a change. */
async function catchUp(): Promise<void> {
  await queries.cancelQueries({ queryKey: ["tasks"] });
  await queries.invalidateQueries({
    predicate: ({ queryKey, state }) => queryKey[0] === "tasks" || state.status === "error",
  });
}
