import { z } from "zod";
import type { Operation } from "./operation.ts";

export const WorkerState = z.enum([
  "ready",
  "full",
  "low_memory",
  "low_disk",
  "no_docker",
  "no_queue",
  "draining",
  "stopped",
  "lost",
]);
export type WorkerState = z.infer<typeof WorkerState>;

/** Whether it takes work now, or will once some of its own has ended. */
export function isAtWork(state: WorkerState): boolean {
  return state === "ready" || state === "full" || state === "low_memory";
}

const WorkerReport = z.object({
  id: z.string(),
  name: z.string(),
  version: z.string(),
  state: WorkerState,
  running: z.int().describe("The attempts that it holds."),
  slots: z.int().describe("The most that it would hold."),
  cores: z.int(),
  memoryMb: z.int(),
  freeMemoryMb: z.int().nullable().describe("Null where its Docker engine is on another machine."),
  freeDiskMb: z.int(),
});
export type WorkerReport = z.infer<typeof WorkerReport>;

const WorkerView = WorkerReport.extend({ startedAt: z.iso.datetime(), seenAt: z.iso.datetime() });
export type WorkerView = z.infer<typeof WorkerView>;

export const workersApi = {
  listWorkers: {
    method: "GET",
    path: "/api/v1/workers",
    summary: "The workers, and the attempts that wait for one.",
    response: z.object({
      items: z.array(WorkerView),
      queued: z.int(),
      heldBack: z.int().describe("Those that wait because their user or repository is at its limit."),
      problem: z.string().nullable().describe("Why tasks are not being taken."),
    }),
  },
} as const satisfies Record<string, Operation>;
