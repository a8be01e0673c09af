import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Problem } from "./Callout.tsx";
import { Dialog } from "./Dialog.tsx";

interface Props {
  title: string;
  /** The word on the button. */
  verb: string;
  danger?: boolean;
  disabled?: boolean;
  /** What to read or choose first. */
  details?: ReactNode;
  call: () => Promise<unknown>;
  onClose: () => void;
  /** What will happen. */
  children?: ReactNode;
}

/** Asks before a call that cannot be undone. It closes once the call succeeds. */
export function Confirm({ title, verb, danger = false, disabled, details, call, onClose, children }: Props) {
  const { mutate, error, isPending } = useMutation({ mutationFn: call, onSuccess: onClose });
  return (
    <Dialog title={title} about={children} onClose={onClose}>
      {details}
      <Problem error={error} />
      <div className="dialog-actions">
        <button type="button" className="button" onClick={onClose}>
          Go back
        </button>
        <button
          type="button"
          className={danger ? "button primary danger" : "button primary"}
          disabled={disabled || isPending}
          onClick={() => mutate()}
        >
          {verb}
        </button>
      </div>
    </Dialog>
  );
}
