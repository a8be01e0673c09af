import { createContext, use } from "react";
import type { Task } from "../../../protocol/task.ts";
import type { Step } from "./entries.ts";

/** What rows share. Those out of sight are unmounted, so they keep no state of their own. */
export interface TranscriptContext {
  task: Task;
  /** What the reader has opened or closed, by the row's number. */
  opened: Record<number, boolean>;
  toggle: (seq: number, open: boolean) => void;
  showRequest: (step: Step) => void;
  /** The only one that can still be answered. */
  lastQuestion: number | undefined;
}

export const TranscriptContext = createContext<TranscriptContext | null>(null);

export function useTranscript(): TranscriptContext {
  return use(TranscriptContext) as TranscriptContext;
}
