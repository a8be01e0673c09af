import type { ReactNode } from "react";
import { Link } from "wouter";
import { count } from "../../ui/format.ts";
import { useStruckOut } from "../review/drafts.ts";

/** A file that is only struck out looks as if it were gone, but would be published or merged with the rest. */
export function UnlessStruckOut({ id, children }: { id: string; children: ReactNode }) {
  const { length } = useStruckOut(id).paths;
  if (length === 0) return children;
  return <Link href={`/tasks/${id}/changes`}>First confirm or keep {count(length, "struck-out file")}</Link>;
}
