import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useLocation } from "wouter";
import type { Task } from "../../protocol/task.ts";
import { noteChange } from "../api/live.ts";
import { Problem } from "./Callout.tsx";

interface Props {
  call: () => Promise<Task>;
  primary?: boolean;
  disabled?: boolean;
  children: ReactNode;
}

/** A button whose call answers with a task, and which leads to that task. It belongs in a `.cluster`. */
export function Action({ call, primary = false, disabled = false, children }: Props) {
  const [path, navigate] = useLocation();
  const { mutate, error, isPending } = useMutation({ mutationFn: call, onSuccess: noteChange });

  function follow({ id }: Task): void {
    if (!path.startsWith(`/tasks/${id}`)) navigate(`/tasks/${id}`);
  }

  return (
    <>
      <button
        type="button"
        className={primary ? "button primary" : "button"}
        disabled={disabled || isPending}
        // The second half of a double click may land on the button that takes this one's place.
        onClick={({ detail: clicks }) => clicks < 2 && mutate(undefined, { onSuccess: follow })}
      >
        {children}
      </button>
      <Problem error={error} />
    </>
  );
}
