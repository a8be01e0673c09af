import { useEffect, useRef } from "react";
import { GROUPS, type Group } from "../../../protocol/groups.ts";
import type { Task } from "../../../protocol/task.ts";
import { useCounts, useGroupPages, withChanges } from "../../api/lists.ts";
import { useChanges } from "../../api/live.ts";
import { useMe } from "../../app/session.ts";
import type { View } from "./view.ts";

/** These groups grow until someone tends them, and must not bury the tasks that are at work. */
const IN_OVERVIEW: Partial<Record<Group, number>> = { needs_you: 10, review: 10 };

export interface Section {
  group: Group;
  tasks: Task[];
  total: number;
  /** Set while the server has more. */
  loadMore: (() => void) | undefined;
}

/** The groups that have tasks. They are undefined until all have answered, so that rows do not jump. */
export function useSections({ group: only, ...filter }: View) {
  const { login } = useMe();
  const changes = useChanges();
  const counts = useCounts(filter);
  const isWanted = (group: Group) => (only ?? group) === group;
  // The groups are a constant, so the hooks are always the same.
  const all = GROUPS.map((group) => ({
    group,
    query: useGroupPages(group, filter, { enabled: isWanted(group), first: only ? undefined : IN_OVERVIEW[group] }),
  }));
  const wanted = all.filter(({ group }) => isWanted(group));
  const listed = wanted.flatMap(({ query }) => query.data?.pages.flatMap(({ items }) => items) ?? []);
  const isRefetching = wanted.some(({ query }) => query.isRefetching);
  const held = useHeld(JSON.stringify([only, filter]), listed, isRefetching);
  const current = withChanges([...held, ...listed], changes, filter, login);

  const sections = wanted.map(({ group, query }): Section => {
    const tasks = current.filter((task) => task.group === group);
    return {
      group,
      tasks,
      total: Math.max(tasks.length, query.hasNextPage ? (counts.data?.[group] ?? 0) : 0),
      loadMore: query.hasNextPage ? () => void query.fetchNextPage({ cancelRefetch: false }) : undefined,
    };
  });
  const failed = wanted.filter(({ query }) => query.error);
  return {
    sections: wanted.every(({ query }) => query.data) ? sections.filter(({ total }) => total > 0) : undefined,
    /** The rows are still those of the filter before. */
    isOutdated: wanted.some(({ query }) => query.isPlaceholderData),
    error: failed[0]?.query.error,
    retry: () => void Promise.all(failed.map(({ query }) => query.refetch())),
  };
}

/**
 * The tasks that a view listed before it was asked for again. Its groups answer one by one, so a task that has moved
 * is in none of them for a moment: its row would blink, and the selection be lost.
 */
function useHeld(view: string, tasks: Task[], isRefetching: boolean): Task[] {
  const settled = useRef({ view, tasks });
  useEffect(() => {
    if (!isRefetching) settled.current = { view, tasks };
  });
  return isRefetching && settled.current.view === view ? settled.current.tasks : [];
}
