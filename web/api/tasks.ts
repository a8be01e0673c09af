import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { type Attempt, isAtRest, type Proof, type Task, type TaskWithPrompt } from "../../protocol/task.ts";
import { client } from "./client.ts";
import { newer, useChange, useChanges } from "./live.ts";

/** The pages loaded so far, kept current, below the tasks that were submitted since. */
export function useTaskList() {
  const changes = useChanges();
  const { data, error, hasNextPage, isFetching, fetchNextPage } = useInfiniteQuery({
    queryKey: ["tasks", "list"],
    queryFn: ({ pageParam, signal }) => client.call("listTasks", { query: { cursor: pageParam }, signal }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.nextCursor,
  });
  const listed = data?.pages.flatMap((page) => page.items);
  return {
    tasks: listed && withChanges(listed, changes),
    error,
    loadMore: () => {
      if (hasNextPage && !isFetching) void fetchNextPage();
    },
  };
}

function withChanges(listed: Task[], changes: ReadonlyMap<string, Task>): Task[] {
  const ids = new Set(listed.map((task) => task.id));
  const newest = listed[0]?.createdAt ?? "";
  const arrivals = [...changes.values()]
    .filter((task) => !ids.has(task.id) && task.createdAt >= newest)
    .sort((a, b) => a.createdAt.localeCompare(b.createdAt))
    .reverse();
  return [...arrivals, ...listed.map((task) => newer(task, changes.get(task.id)))];
}

export function useTask(id: string): { task: TaskWithPrompt | undefined; error: Error | null } {
  const change = useChange(id);
  const { data, error } = useQuery({
    queryKey: ["tasks", "one", id],
    queryFn: ({ signal }) => client.call("getTask", { params: { id }, signal }),
  });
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

/** A result is stored as untested before its tests run, which is not yet worth showing. */
export function proofOf({ status, result }: Pick<Attempt, "status" | "result">): Proof | undefined {
  return result?.proof.commit || (result?.commit && isAtRest(status)) ? result.proof : undefined;
}

/** Why a result is untested is both its summary and a warning, and needs saying once. */
export function warningsOf(proof: Proof | undefined): string[] {
  return [...new Set(proof?.warnings)].filter((warning) => warning !== proof?.summary);
}
