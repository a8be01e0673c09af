import type { Transaction } from "../database/client.ts";
import { addErrand } from "../errands.ts";

/** What a reaction goes on. Reviews take one only through GraphQL, by their node id. */
export type Subject = { kind: "issue" | "comment" | "line_comment"; id: number } | { kind: "review"; nodeId: string };

export type Write =
  | { type: "eyes"; repository: string; subject: Subject }
  | { type: "comment"; repository: string; thread: number; key: string; body: string }
  | { type: "report"; reportId: number }
  | { type: "replies"; runId: number }
  | { type: "check"; resultId: string; commit: string };

const PROGRESS_DELAY_MS = 10_000;

/** Stores a write to GitHub with the change that calls for it. `progress` waits, since it may soon be outdated. */
export function addWrite(tx: Transaction, write: Write, urgency: "usual" | "progress" = "usual"): Promise<void> {
  const key = JSON.stringify(write.type === "comment" ? { ...write, body: undefined } : write);
  const timing =
    urgency === "progress" ? { priority: 2, delayMs: PROGRESS_DELAY_MS } : { priority: write.type === "eyes" ? 0 : 1 };
  return addErrand(tx, "outbox", key, write, timing);
}
