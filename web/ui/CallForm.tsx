import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Callout, Problem } from "./Callout.tsx";
import { Form } from "./Form.tsx";

export interface CallFormProps {
  label: string;
  /** The words on the button. */
  verb: string;
  /** What the button says meanwhile, for a call that takes its time. */
  busy?: string;
  /** For a success that nothing else shows. */
  done?: string;
  /** Where the button goes: beside the fields, below them, or in a dialog's corner. */
  layout?: "row" | "stack" | "dialog";
  primary?: boolean;
  disabled?: boolean;
  /** More buttons, before that one. */
  buttons?: ReactNode;
  call: () => Promise<unknown>;
  children: ReactNode;
}

/** Fields, the button that makes a call with them, and why that call failed. */
export function CallForm({ label, verb, busy = verb, done, layout = "row", call, children, ...look }: CallFormProps) {
  // Not kept once the form is gone, since an answer may hold a secret.
  const { mutate, error, isPending, isSuccess } = useMutation({ mutationFn: call, gcTime: 0 });
  const outcome = isSuccess && done ? <Callout tone="success">{done}</Callout> : <Problem error={error} />;
  const buttons = (
    <>
      {look.buttons}
      <button
        type="submit"
        className={look.primary ? "button primary" : "button"}
        disabled={look.disabled || isPending}
      >
        {isPending ? busy : verb}
      </button>
    </>
  );

  return (
    <Form label={label} onSubmit={mutate}>
      {layout === "row" ? (
        <>
          <div className="field-row">
            {children}
            {buttons}
          </div>
          {outcome}
        </>
      ) : (
        <>
          {children}
          {outcome}
          <div className={layout === "dialog" ? "dialog-actions" : "cluster"}>{buttons}</div>
        </>
      )}
    </Form>
  );
}
