import type { EventBody, TaskEvent } from "../../../protocol/events.ts";
import type { Status } from "../../../protocol/task.ts";
import { isAtRest } from "../../../protocol/task-rules.ts";

type Body<Type extends EventBody["type"]> = Extract<EventBody, { type: Type }>;

export type Step = Body<"model_call"> & { seq: number };

export interface ToolEntry extends Body<"tool_call"> {
  seq: number;
  /** Absent while the tool runs. */
  outcome?: Pick<Body<"tool_result">, "output" | "isError">;
  /** The model call that asked for it, on the first call of a reply. */
  step?: Step;
  /** A subagent's work. */
  entries?: Entry[];
}

/** One row of the transcript, named by the number of the event that began it. */
export type Entry = ToolEntry | ({ seq: number } & Exclude<EventBody, Body<"tool_call" | "tool_result">>);

const INTERRUPTED = { output: "The run ended before this finished.", isError: true };
const PAUSED = { output: "The agent stopped here to wait for a person.", isError: false };

/** The rows of the main conversation, or of one subagent's. */
class Thread {
  readonly entries: Entry[] = [];
  readonly running = new Map<string, ToolEntry>();

  add(event: TaskEvent): void {
    const { entries, running } = this;
    const last = entries.at(-1);
    switch (event.type) {
      case "text":
        if (last?.type === "text") last.text += event.text;
        else entries.push({ ...event });
        return;
      case "log":
        if (last?.type === "log" && last.source === event.source) last.text += event.text;
        else entries.push({ ...event });
        return;
      case "model_retry":
      case "model_switch":
        if (last?.type === "text") entries.pop();
        break;
      case "model_call":
        if (last?.type === "text" && !last.text.trim()) entries.pop();
        break;
      case "tool_call": {
        // After a restart or a permission, a call that is still open is announced again.
        const open = running.get(event.callId);
        if (open?.name === event.name) {
          Object.assign(open, { input: event.input, outcome: undefined });
          return;
        }
        const step = last?.type === "model_call" ? last : undefined;
        if (step) entries.pop();
        const call = { ...event, step };
        running.set(call.callId, call);
        entries.push(call);
        return;
      }
      case "tool_result": {
        const call = running.get(event.callId);
        if (call) call.outcome = event;
        running.delete(event.callId);
        return;
      }
      case "status":
        // The header shows the phase. Only coming to rest is worth a row.
        if (!isAtRest(event.status)) return;
    }
    entries.push(event);
  }

  /** The calls stay open, since the next run may bring their results. */
  rest(status: Status): void {
    for (const call of this.running.values()) call.outcome = status === "waiting" ? PAUSED : INTERRUPTED;
  }
}

/**
 * Folds events into rows: pieces are joined, each call meets its result, and a subagent's work goes under its call.
 * A log keeps its name when earlier pieces are loaded, if that name is among those `inUse`.
 */
export function toEntries(events: readonly TaskEvent[], inUse: Record<number, unknown> = {}): Entry[] {
  const main = new Thread();
  const subagents = new Map<ToolEntry, Thread>();

  function threadOf(event: TaskEvent): Thread {
    const callId = "thread" in event ? event.thread : undefined;
    if (callId === undefined) return main;
    // The call itself may be older than what is loaded.
    if (!main.running.has(callId)) main.add({ ...event, type: "tool_call", callId, name: "delegate", input: {} });
    const call = main.running.get(callId) as ToolEntry;
    const thread = subagents.get(call) ?? new Thread();
    subagents.set(call, thread);
    call.entries = thread.entries;
    return thread;
  }

  for (const event of events) {
    threadOf(event).add(event);
    const log = event.type === "log" && event.seq in inUse && main.entries.at(-1);
    if (log) log.seq = event.seq;
    if (event.type === "status" && isAtRest(event.status))
      for (const thread of [main, ...subagents.values()]) thread.rest(event.status);
  }
  return main.entries;
}
