// A review in progress is kept in the browser, where it outlives a reload and is shared by the tabs.
import { useMemo } from "react";
import useLocalStorageState from "use-local-storage-state";
import type { ReviewFile } from "../../../protocol/review.ts";
import { withChoice } from "../../ui/choice.ts";
import { type Comment, isWritten } from "./comments.ts";

const NO_COMMENTS: Comment[] = [];
const NO_MARKS: [file: string, version: string][] = [];
/** Over all tasks. The oldest marks go first. */
const MOST_MARKS = 5000;

export function useComments(taskId: string) {
  const [comments = NO_COMMENTS, setComments, { removeItem }] = useLocalStorageState<Comment[] | undefined>(
    `drydock.comments.${taskId}`,
  );
  function change(update: (all: Comment[]) => Comment[]): void {
    let left = NO_COMMENTS;
    setComments((all = []) => {
      left = update(all);
      return left;
    });
    // Or the browser would keep an entry for each task that was ever reviewed.
    if (left.length === 0) removeItem();
  }

  return {
    comments,
    add(comment: Omit<Comment, "id" | "body" | "isOpen">): void {
      // `randomUUID` is missing over plain HTTP.
      const id = Math.random().toString(36).slice(2);
      change((all) => [...all.filter(isWritten), { ...comment, id, body: "", isOpen: true }]);
    },
    edit: (id: string, fields: Partial<Comment>) =>
      change((all) => all.map((comment) => (comment.id === id ? { ...comment, ...fields } : comment))),
    /** One that was edited meanwhile stays. */
    remove: (...gone: Comment[]) =>
      change((all) =>
        all.filter((comment) => !gone.some(({ id, body }) => id === comment.id && body === comment.body)),
      ),
  };
}

/** The files that are struck out, but still in the result. */
export function useStruckOut(taskId: string) {
  const [paths = [], setPaths, { removeItem }] = useLocalStorageState<string[]>(`drydock.struck-out.${taskId}`);
  const strike = (path: string, on: boolean) => setPaths(withChoice(paths, path, on));
  return { paths, strike, clear: removeItem };
}

export type Viewed = "viewed" | "changed" | "unseen";

/** A mark is for the file's contents and mode, so it lapses when either changes. */
export function useViewed(taskId: string) {
  const [marks, setMarks] = useLocalStorageState("drydock.viewed", { defaultValue: NO_MARKS });
  return useMemo(() => {
    const versions = new Map(marks);
    const keyOf = ({ path }: ReviewFile) => `${taskId} ${path}`;
    const versionOf = ({ mode, newBlob }: ReviewFile) => `${mode} ${newBlob}`;
    return {
      of(file: ReviewFile): Viewed {
        const seen = versions.get(keyOf(file));
        return seen === undefined ? "unseen" : seen === versionOf(file) ? "viewed" : "changed";
      },
      mark(file: ReviewFile, isViewed: boolean): void {
        const added: typeof marks = isViewed ? [[keyOf(file), versionOf(file)]] : [];
        setMarks((all) => [...all.filter(([key]) => key !== keyOf(file)), ...added].slice(-MOST_MARKS));
      },
    };
  }, [taskId, marks, setMarks]);
}
