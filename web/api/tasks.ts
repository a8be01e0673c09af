import { queryOptions, useQuery } from "@tanstack/react-query";
import type { Attempt, Proof, Task, TaskWithPrompt } from "../../protocol/task.ts";
import { isAtRest } from "../../protocol/task-rules.ts";
import { client } from "./client.ts";
import { newer, useChange } from "./live.ts";

export function taskQuery(id: string) {
  return queryOptions({
    queryKey: ["tasks", "one", id],
    queryFn: ({ signal }) => client.call("getTask", { params: { id }, signal }),
    // One that was fetched ahead of its page need not be fetched again.
    staleTime: 1000,
  });
}

export function useTask(id: string): { task: TaskWithPrompt | undefined; error: Error | null } {
  const change = useChange(id);
  const { data, error } = useQuery(taskQuery(id));
  return { task: data && { ...data, ...newer(data, change) }, error };
}

/** In a demo, a recording plays the model's part. */
export function isRecording(task: Task): boolean {
  return task.model?.startsWith("replay/") ?? false;
}

/** An environment check is the one kind of task that has no agent. */
export function isCheck(task: Task): boolean {
  return task.model === null;
}

/** No worker has it, and its branch is still in use. */
export function isChangeable({ status, pullRequestState }: Task): boolean {
  return isAtRest(status) && pullRequestState !== "closed" && pullRequestState !== "merged";
}

/** It failed or was cancelled, and can run again. So can a completed task, but not by a slip in a long selection. */
export function hasStoppedShort(task: Task): boolean {
  return isChangeable(task) && (task.status === "failed" || task.status === "cancelled");
}

/** A result is stored as untested before its tests run, which is not yet worth showing. */
export function proofOf({ status, result }: Pick<Attempt, "status" | "result">): Proof | undefined {
  return result?.proof.commit || (result?.commit && isAtRest(status)) ? result.proof : undefined;
}

/** Why a result is untested is both its summary and a warning, and needs saying once. */
export function warningsOf(proof: Proof | undefined): string[] {
  return [...new Set(proof?.warnings)].filter((warning) => warning !== proof?.summary);
}
