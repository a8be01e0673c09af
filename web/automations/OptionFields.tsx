import type { NewTask, Priority } from "../../protocol/task.ts";
import { MAX_ATTEMPTS } from "../../protocol/task-rules.ts";
import { AGENTS } from "../ui/agents.ts";
import { entriesOf } from "../ui/entries.ts";
import { Checkbox, Field, Select } from "../ui/Field.tsx";
import { MODES } from "../ui/modes.ts";

const PRIORITIES: Record<Priority, string> = { low: "Low", normal: "Normal", high: "High" };

type Options = Omit<NewTask, "repo" | "prompt" | "images">;

/** A task's options, with those that are typed held as text. */
export type OptionsDraft = Required<Pick<Options, "mode" | "agent" | "priority" | "holdForReview">> &
  Record<"base" | "models" | "attempts" | "maxCost", string>;

export function draftOf({
  mode,
  agent,
  priority,
  holdForReview,
  base,
  models,
  attempts,
  maxCost,
}: Options): OptionsDraft {
  return {
    mode: mode ?? "code",
    agent: agent ?? "drydock",
    priority: priority ?? "normal",
    holdForReview: holdForReview ?? false,
    base: base ?? "",
    models: models?.join(", ") ?? "",
    attempts: attempts?.toString() ?? "",
    maxCost: maxCost?.toString() ?? "",
  };
}

export function optionsIn({ base, models, attempts, maxCost, ...chosen }: OptionsDraft): Options {
  return {
    ...chosen,
    base: base.trim() || undefined,
    models: models.split(/[\s,]+/).filter(Boolean),
    attempts: attempts ? Number(attempts) : undefined,
    maxCost: maxCost ? Number(maxCost) : undefined,
  };
}

export function OptionFields({ draft, onChange }: { draft: OptionsDraft; onChange: (draft: OptionsDraft) => void }) {
  const bind = <Key extends keyof OptionsDraft>(key: Key) => ({
    value: draft[key],
    onChange: (value: OptionsDraft[Key]) => onChange({ ...draft, [key]: value }),
  });
  return (
    <>
      <div className="field-row">
        <Select label="Mode" options={entriesOf(MODES).map(([mode, { label }]) => [mode, label])} {...bind("mode")} />
        <Select label="Agent" options={entriesOf(AGENTS)} {...bind("agent")} />
        <Select label="Priority" options={entriesOf(PRIORITIES)} {...bind("priority")} />
      </div>
      <div className="field-row">
        <Field label="Branch" placeholder="Default" {...bind("base")} />
        <Field label="Model" placeholder="Default" {...bind("models")} />
      </div>
      <div className="field-row">
        <Field
          label="Attempts"
          type="number"
          min={1}
          max={MAX_ATTEMPTS}
          placeholder="One per model"
          {...bind("attempts")}
        />
        <Field
          label="Dollars per attempt"
          type="number"
          min={0.01}
          step="any"
          placeholder="Default"
          {...bind("maxCost")}
        />
      </div>
      <Checkbox checked={draft.holdForReview} onChange={bind("holdForReview").onChange}>
        Hold results for review
      </Checkbox>
    </>
  );
}
