import type { KeyboardEvent } from "react";
import type { Changing } from "./Field.tsx";

/** A text area that grows with its text. Enter breaks the line; with Cmd or Ctrl it submits the form. */
export function PromptBox({ label, onChange, ...textarea }: Changing<"textarea"> & { label: string }) {
  return (
    <textarea
      className="prompt-box"
      aria-label={label}
      onChange={(event) => onChange(event.target.value)}
      onKeyDown={submitOnShortcut}
      {...textarea}
    />
  );
}

function submitOnShortcut(event: KeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key !== "Enter" || !(event.metaKey || event.ctrlKey)) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}
