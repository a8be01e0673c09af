import type { ComponentProps, KeyboardEvent } from "react";

export const SUBMIT_KEYS = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘ Enter" : "Ctrl+Enter";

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
