import { useCallback, useEffect, useRef } from "react";
import type { Task } from "../../../protocol/task.ts";
import { useChoice } from "../../ui/choice.ts";

/** Which of the listed tasks are ticked, in the order in which they were. One that is not listed is never acted on. */
export function useSelection(tasks: Task[]) {
  const { chosen, choose, clear } = useChoice();
  const latest = useRef({ tasks, chosen });
  useEffect(() => {
    latest.current = { tasks, chosen };
  });

  /** With `range`, all rows back to the one that was ticked last. It stays the same function, for the rows' sake. */
  const selectTo = useCallback(
    (id: string, on: boolean, range: boolean) => {
      const ids = latest.current.tasks.map((task) => task.id);
      const [from, to] = [ids.indexOf(latest.current.chosen.at(-1) ?? id), ids.indexOf(id)];
      choose(range && from >= 0 ? ids.slice(Math.min(from, to), Math.max(from, to) + 1) : id, on);
    },
    [choose],
  );

  const byId = new Map(tasks.map((task) => [task.id, task]));
  return {
    selected: chosen.flatMap((id) => byId.get(id) ?? []),
    select: (some: Task[], on: boolean) =>
      choose(
        some.map(({ id }) => id),
        on,
      ),
    selectTo,
    clear,
  };
}
