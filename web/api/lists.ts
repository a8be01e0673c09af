import { keepPreviousData, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import type { Group } from "../../protocol/groups.ts";
import type { Task } from "../../protocol/task.ts";
import { client } from "./client.ts";
import { newer } from "./live.ts";

/** As in the address of the list, and in the API. */
export interface Filter {
  search?: string;
  repo?: string;
  mine?: "true";
  archived?: "true";
}

export function useCounts(filter: Filter = {}) {
  return useQuery({
    queryKey: ["tasks", "counts", filter],
    queryFn: ({ signal }) => client.call("countTasks", { query: filter, signal }),
    placeholderData: keepPreviousData,
    meta: { staleOnMove: true },
  });
}

/** The pages of one group that are loaded so far, as the server gave them. `first` is the first page's size. */
export function useGroupPages(group: Group, filter: Filter, { enabled, first }: { enabled: boolean; first?: number }) {
  return useInfiniteQuery({
    queryKey: ["tasks", "list", group, filter, first],
    queryFn: ({ pageParam, signal }) =>
      client.call("listTasks", {
        query: { ...filter, group, cursor: pageParam, limit: pageParam ? undefined : first },
        signal,
      }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.nextCursor,
    placeholderData: keepPreviousData,
    meta: { staleOnMove: Boolean(filter.search) },
    enabled,
  });
}

/** The listed tasks as they are now, with those that have come to match since. Newest first. */
export function withChanges(listed: Task[], changes: ReadonlyMap<string, Task>, filter: Filter, login: string): Task[] {
  const tasks = new Map<string, Task>();
  for (const task of listed) tasks.set(task.id, newer(newer(task, tasks.get(task.id)), changes.get(task.id)));
  // Whether a search finds a task, only the server knows.
  const arrivals = filter.search ? [] : [...changes.values()].filter(({ id }) => !tasks.has(id)).reverse();
  const belongs = ({ repo, submitter }: Task) =>
    (filter.repo ?? repo) === repo && (!filter.mine || submitter === login);
  return [...arrivals.filter(belongs), ...tasks.values()]
    .filter(({ archived }) => archived === Boolean(filter.archived))
    .sort((a, b) => Date.parse(b.createdAt) - Date.parse(a.createdAt));
}
