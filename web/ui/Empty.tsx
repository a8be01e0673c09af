import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

/** Stands where a list would be, and says how to fill it. */
export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <Icon />
      <strong>{title}</strong>
      {children}
    </div>
  );
}
