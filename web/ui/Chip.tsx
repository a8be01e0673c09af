import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

interface Props extends ComponentProps<"button"> {
  icon: LucideIcon;
  /** What the value is of. It is only read out, since the icon says it. */
  of?: string;
}

/** A small button that shows a value, and opens a `Menu` or a `Picker` to change it. */
export function Chip({ icon: Icon, of, children, ...button }: Props) {
  return (
    <button type="button" className="chip" {...button}>
      <Icon />
      {of && <span className="for-readers">{of}: </span>}
      <span className="truncate">{children}</span>
    </button>
  );
}
