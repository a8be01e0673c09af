import type { CheckResult, Verdict } from "../../../protocol/proof.ts";
import { Badge } from "../../ui/Badge.tsx";
import type { Tone } from "../../ui/Callout.tsx";

const OUTCOMES: Record<Verdict, { label: string; tone: Tone }> = {
  passed: { label: "Passed", tone: "success" },
  no_worse: { label: "Fails on the base too", tone: "warning" },
  failed: { label: "Failed", tone: "danger" },
  untested: { label: "Not run", tone: "neutral" },
};

export function Checks({ checks }: { checks: CheckResult[] }) {
  if (checks.length === 0) return null;
  return (
    <ul className="card rows" aria-label="Checks">
      {checks.map(({ name, verdict, exitCode, baseExitCode }) => (
        <li key={name} className="cluster">
          <span>
            <span className="muted">Check</span> <strong>{name}</strong>
          </span>
          <Badge tone={OUTCOMES[verdict].tone}>{OUTCOMES[verdict].label}</Badge>
          <span className="muted">
            {exitCode !== null && `Exit code ${exitCode}`}
            {exitCode !== null && baseExitCode !== null && `, and ${baseExitCode} on the base`}
          </span>
        </li>
      ))}
    </ul>
  );
}
