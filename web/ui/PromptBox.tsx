import type { ComponentProps, KeyboardEvent } from "react";
import { ON_APPLE } from "./Keys.tsx";

export const SUBMIT_KEYS = ON_APPLE ? "⌘ Enter" : "Ctrl+Enter";

interface Props extends Omit<ComponentProps<"textarea">, "onChange"> {
  label: string;
  onChange: (text: string) => void;
}

/** A text area that grows with its text. Enter breaks the line; with Cmd or Ctrl it submits the form. */
export function PromptBox({ label, onChange, ...textarea }: Props) {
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
