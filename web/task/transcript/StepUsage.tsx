import { Braces } from "lucide-react";
import { Tooltip } from "../../ui/Tooltip.tsx";
import { usageLine } from "../usage.ts";
import { useTranscript } from "./context.ts";
import type { Step } from "./entries.ts";

/** What one model call used. It leads to the request that was sent. */
export function StepUsage({ step }: { step: Step }) {
  const { showRequest } = useTranscript();
  const line = usageLine(step);
  return (
    <Tooltip text="Show the request">
      <button type="button" className="step-usage" aria-label={`Request: ${line}`} onClick={() => showRequest(step)}>
        <span className="wide-only">{line}</span>
        <Braces />
      </button>
    </Tooltip>
  );
}
