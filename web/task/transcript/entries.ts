import type { EventBody, TaskEvent } from "../../../protocol/events.ts";
import { isAtRest } from "../../../protocol/task.ts";

type Body<Type extends EventBody["type"]> = Extract<EventBody, { type: Type }>;

export interface ToolEntry extends Body<"tool_call"> {
  seq: number;
  /** Absent while the tool runs. */
  outcome?: Pick<Body<"tool_result">, "output" | "isError">;
}

/** One row of the transcript, named by the number of the event that began it. */
export type Entry = ToolEntry | ({ seq: number } & Exclude<EventBody, Body<"tool_call" | "tool_result" | Unshown>>);

type Unshown = "model_call" | "model_switch" | "compaction" | "context";

const INTERRUPTED = { output: "The run ended before this finished.", isError: true };

/** Folds events into the rows that one attempt shows: pieces are joined, and each call meets its result. */
export function toEntries(events: readonly TaskEvent[], attempt: number): Entry[] {
  const entries: Entry[] = [];
  const running = new Map<string, ToolEntry>();

  for (const event of events) {
    if (event.attempt !== null && event.attempt !== attempt) continue;
    const last = entries.at(-1);

    switch (event.type) {
      case "text":
        if (last?.type === "text") last.text += event.text;
        else entries.push({ ...event });
        break;
      case "log":
        if (last?.type === "log" && last.source === event.source) last.text += event.text;
        else entries.push({ ...event });
        break;
      case "model_retry":
        if (last?.type === "text") entries.pop();
        entries.push(event);
        break;
      case "tool_call": {
        const call = { ...event };
        running.set(call.callId, call);
        entries.push(call);
        break;
      }
      case "tool_result": {
        const call = running.get(event.callId);
        if (call) call.outcome = event;
        running.delete(event.callId);
        break;
      }
      case "status":
        // The header shows the phase. Only coming to rest is worth a row.
        if (!isAtRest(event.status)) break;
        for (const call of running.values()) call.outcome = INTERRUPTED;
        entries.push(event);
        break;
      case "model_call":
      case "model_switch":
      case "compaction":
      case "context":
        break;
      default:
        entries.push(event);
    }
  }
  return entries.filter((entry) => entry.type !== "text" || entry.text.trim() !== "");
}
