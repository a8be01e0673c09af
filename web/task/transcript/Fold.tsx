import { ChevronRight, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

export interface FoldState {
  /** Undefined until the reader has chosen. */
  open: boolean | undefined;
  onToggle: (open: boolean) => void;
}

interface Props extends FoldState {
  icon: LucideIcon;
  label: string;
  subject?: string;
  aside?: ReactNode;
  children: ReactNode;
}

/** One line that opens onto its details, which are not drawn until then. */
export function Fold({ open = false, onToggle, icon: Icon, label, subject, aside, children }: Props) {
  return (
    <div className="fold">
      <button type="button" aria-expanded={open} onClick={() => onToggle(!open)}>
        <Icon />
        <span className="truncate fold-label">{label}</span> <code className="truncate">{subject}</code> {aside}
        <ChevronRight className="chevron" />
      </button>
      {open && <div className="card fold-body">{children}</div>}
    </div>
  );
}
