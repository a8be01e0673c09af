import type { ReactNode } from "react";

interface Props {
  label: string;
  className?: string;
  onSubmit: () => void;
  children: ReactNode;
}

export function Form({ label, className = "stack", onSubmit, children }: Props) {
  return (
    <form
      className={className}
      aria-label={label}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    >
      {children}
    </form>
  );
}
