import { useInfiniteQuery } from "@tanstack/react-query";
import type { Task } from "../../../protocol/task.ts";
import { lazily } from "../../ui/lazily.tsx";
import { notesQuery } from "./queries.ts";

const ProposedNotes = lazily(() => import("./ProposedNotes.tsx"));

/** The notes that a task proposed, if any. They are read again whenever its status changes. */
export function TaskNotes({ task }: { task: Pick<Task, "id" | "status"> }) {
  const query = notesQuery({ task: task.id });
  const { data: notes = [] } = useInfiniteQuery({
    ...query,
    queryKey: [...query.queryKey, task.status],
    placeholderData: (previous) => (previous?.pages[0]?.items[0]?.taskId === task.id ? previous : undefined),
  });
  return notes.length > 0 && <ProposedNotes notes={notes} />;
}
