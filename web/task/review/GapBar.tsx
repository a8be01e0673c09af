import { ArrowDownToLine, ArrowUpToLine, type LucideIcon, UnfoldVertical } from "lucide-react";
import type { Gap } from "./blocks.ts";

export const GAP_HEIGHT_PX = 26;
const STEP_LINES = 20;

/** How many of a gap's lines are shown above its bar, and how many below. */
export interface Revealed {
  above: number;
  below: number;
}

interface Props {
  gap: Gap;
  /** Of the hunk that follows, if one does. */
  heading: string | undefined;
  revealed: Revealed | undefined;
  onReveal: (revealed: Revealed) => void;
}

/** Stands for the unchanged lines between two hunks, and brings them out. */
export function GapBar({ gap: { start, end }, heading, revealed = { above: 0, below: 0 }, onReveal }: Props) {
  const button = (Icon: LucideIcon, label: string, side: keyof Revealed) => (
    <button
      type="button"
      aria-label={label}
      title={label}
      onClick={() => onReveal({ ...revealed, [side]: revealed[side] + STEP_LINES })}
    >
      <Icon />
    </button>
  );
  const isShort = end - start <= STEP_LINES;
  return (
    <div className="gap-bar">
      <div>
        {isShort && button(UnfoldVertical, "Show the unchanged lines", "above")}
        {!isShort && start > 1 && button(ArrowDownToLine, "Show the next lines", "above")}
        {!isShort && heading && button(ArrowUpToLine, "Show the lines before", "below")}
      </div>
      <code className="truncate">{heading}</code>
    </div>
  );
}
