import "./plan.css";
import { ChevronRight, Circle, CircleCheck, CircleDot, ListChecks } from "lucide-react";
import type { Entry, ToolEntry } from "./entries.ts";
import { Fold } from "./Fold.tsx";
import { textsIn } from "./tools.ts";

const STATES = {
  pending: { icon: Circle, label: "To do", tone: "neutral" },
  in_progress: { icon: CircleDot, label: "In progress", tone: "accent" },
  completed: { icon: CircleCheck, label: "Done", tone: "success" },
};

interface PlanStep {
  step: string;
  status: keyof typeof STATES;
}

/** The steps of an `update_plan` call that was not refused. */
export function planIn(entry: Entry): PlanStep[] | undefined {
  if (entry.type !== "tool_call" || entry.name !== "update_plan" || entry.outcome?.isError) return undefined;
  const { steps }: Record<string, unknown> = Object(entry.input);
  if (!Array.isArray(steps)) return undefined;
  return steps.map(textsIn).map(({ step = "", status }) => ({
    step,
    status: status === "completed" || status === "in_progress" ? status : "pending",
  }));
}

function progressOf(steps: PlanStep[]): string {
  return `${steps.filter(({ status }) => status === "completed").length} of ${steps.length} done`;
}

export function PlanUpdate({ call: { seq, step }, steps }: { call: ToolEntry; steps: PlanStep[] }) {
  return (
    <Fold {...{ seq, step }} icon={ListChecks} label="Plan" aside={<span className="fact">{progressOf(steps)}</span>}>
      <Steps steps={steps} />
    </Fold>
  );
}

/** The newest plan, which stays in sight above the transcript. */
export function CurrentPlan({ entries }: { entries: Entry[] }) {
  const latest = entries.findLast(planIn);
  const steps = latest && planIn(latest);
  if (!steps?.length) return null;
  return (
    <details className="current-plan" aria-label="Plan">
      <summary>
        <ListChecks />
        <strong>Plan</strong>
        <span className="fact muted">{progressOf(steps)}</span>
        <span className="truncate">{steps.find(({ status }) => status === "in_progress")?.step}</span>
        <ChevronRight className="chevron" />
      </summary>
      <Steps steps={steps} />
    </details>
  );
}

function Steps({ steps }: { steps: PlanStep[] }) {
  return (
    <ol className="plan">
      {steps.map(({ step, status }, index) => {
        const { icon: Icon, label, tone } = STATES[status];
        return (
          <li key={index} className="note" data-tone={tone} data-status={status}>
            <Icon role="img" aria-label={label} />
            {step}
          </li>
        );
      })}
    </ol>
  );
}
