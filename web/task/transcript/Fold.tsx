import "./fold.css";
import { ChevronRight, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { useTranscript } from "./context.ts";
import type { Step } from "./entries.ts";
import { StepUsage } from "./StepUsage.tsx";

interface Props {
  seq: number;
  icon: LucideIcon;
  label: string;
  subject?: string;
  aside?: ReactNode;
  step?: Step;
  /** Until the reader has chosen. */
  startsOpen?: boolean;
  children: ReactNode;
}

/** One line that opens onto its details, which are not drawn until then. */
export function Fold({ seq, icon: Icon, label, subject, aside, step, startsOpen = false, children }: Props) {
  const { opened, toggle } = useTranscript();
  const open = opened[seq] ?? startsOpen;
  return (
    <div className="fold">
      <div className="fold-heading">
        <button type="button" aria-expanded={open} onClick={() => toggle(seq, !open)}>
          <Icon />
          <span className="truncate fold-label">{label}</span>{" "}
          <code className="truncate">{subject?.slice(0, 300)}</code> {aside}
          <ChevronRight className="chevron" />
        </button>
        {step && <StepUsage step={step} />}
      </div>
      {open && <div className="card fold-body">{children}</div>}
    </div>
  );
}
