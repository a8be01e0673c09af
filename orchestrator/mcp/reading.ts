// The tools that take more than one call of the API.

import { setTimeout as sleep } from "node:timers/promises";
import { TASK_CHANGED, type Wakeups } from "../../core/database/wakeups.ts";
import { shorten } from "../../core/text.ts";
import type { Client } from "../../protocol/client.ts";
import { isAtRest, type TaskWithPrompt } from "../../protocol/task.ts";
import { entryOf } from "./views.ts";

export interface Call {
  api: Client;
  /** Where the dashboard is. */
  url: string;
  wakeups: Wakeups;
  /** Aborts when the caller hangs up. */
  signal: AbortSignal;
}

/** About 10,000 tokens, which is where editors begin to warn of a tool's output or to cut it. */
export const MAX_ANSWER_BYTES = 32_000;
const FILES_PER_PAGE = 50;
const MAX_PATH_LENGTH = 200;
const EVENTS_PER_PAGE = 100;
/** A busy agent changes its task many times a second. */
const LOOK_EVERY_MS = 500;

/** The task once it is at rest, or as it is when the time is up. */
export async function waitForRest(
  { api, wakeups, signal }: Call,
  id: string,
  seconds: number,
): Promise<TaskWithPrompt> {
  const deadline = Date.now() + seconds * 1000;
  let hasChanged = false;
  const unwatch = wakeups.watch(TASK_CHANGED, id, () => {
    hasChanged = true;
  });
  try {
    for (;;) {
      hasChanged = false;
      const task = await api.call("getTask", { params: { id } });
      if (isAtRest(task.status) || Date.now() >= deadline) return task;
      do await sleep(LOOK_EVERY_MS, undefined, { signal });
      while (!hasChanged && Date.now() < deadline);
    }
  } finally {
    unwatch();
  }
}

/** The patches of whole files from number `from` on. One that does not fit an answer by itself is cut. */
export async function readDiff({ api }: Call, id: string, from: number): Promise<string> {
  const query = { cursor: String(from), limit: FILES_PER_PAGE };
  const { items, nextCursor } = await api.call("listFiles", { params: { id }, query });
  const goOn = (index: number | string): string => `[More files follow. Call again with from=${index}.]`;
  let [answer, room] = ["", MAX_ANSWER_BYTES];
  for (const { index, path, change, binary, patchBytes } of items) {
    const note = binary && `Binary file ${JSON.stringify(shorten(path, MAX_PATH_LENGTH))} was ${change}.\n`;
    const size = note ? Buffer.byteLength(note) : patchBytes;
    if (answer && size > room) return answer + goOn(index);
    answer += note || (await startOf(await api.download(id, "diff", { file: index }), room));
    if (size > room) answer += `\n[This file's patch is cut here. It has ${size} bytes.]\n`;
    room -= size;
  }
  if (nextCursor) return answer + goOn(nextCursor);
  return answer || (from ? `The result has no file number ${from}.` : "The task has changed no file.");
}

async function startOf({ body }: Response, maxBytes: number): Promise<string> {
  let bytes = Buffer.alloc(0);
  for await (const piece of body ?? []) {
    bytes = Buffer.concat([bytes, piece]);
    if (bytes.length >= maxBytes) break;
  }
  return bytes.toString("utf8", 0, maxBytes);
}

/** The entries after event number `after`, or without it the newest ones. */
export async function readTranscript({ api }: Call, id: string, after: number | undefined): Promise<string> {
  const { lastEvent } = await api.call("getTask", { params: { id } });
  const query = { after: after ?? Math.max(0, lastEvent - EVENTS_PER_PAGE), limit: EVENTS_PER_PAGE };
  const { items } = await api.call("listEvents", { params: { id }, query });

  const shown: { seq: number; entry: string | undefined }[] = [];
  let room = MAX_ANSWER_BYTES;
  for (const event of after === undefined ? items.reverse() : items) {
    const entry = entryOf(event);
    room -= Buffer.byteLength(entry ?? "");
    if (room < 0) break;
    shown.push({ seq: event.seq, entry });
  }
  shown.sort((a, b) => a.seq - b.seq);
  const last = shown.at(-1)?.seq ?? lastEvent;
  const lines = shown.flatMap(({ entry }) => entry ?? []);
  return [
    ...lines,
    last < lastEvent ? `[More follows. Call again with after=${last}.]` : `[The end, at #${last}.]`,
  ].join("\n");
}
