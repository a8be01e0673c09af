import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { explain } from "../api/client.ts";

const ICONS = { neutral: Info, accent: Info, success: CircleCheck, warning: TriangleAlert, danger: CircleAlert };
export type Tone = keyof typeof ICONS;

const ROLES: Partial<Record<Tone, string>> = { danger: "alert", success: "status" };

export function Callout({ tone, children }: { tone: Tone; children: ReactNode }) {
  const Icon = ICONS[tone];
  return (
    <div className="callout" data-tone={tone} role={ROLES[tone]}>
      <Icon />
      <div className="stack">{children}</div>
    </div>
  );
}

/** Why a call failed, if it did. */
export function Problem({ error, retry }: { error: unknown; retry?: () => unknown }) {
  if (!error) return null;
  return (
    <Callout tone="danger">
      <p>{explain(error)}</p>
      {retry && (
        <div>
          <button type="button" className="button" onClick={() => retry()}>
            Try again
          </button>
        </div>
      )}
    </Callout>
  );
}
