import { useMutation } from "@tanstack/react-query";
import { useId, useState } from "react";
import type { Automation, NewAutomation } from "../../protocol/api/automations.ts";
import { client } from "../api/client.ts";
import { useMe } from "../app/session.ts";
import { Problem } from "../ui/Callout.tsx";
import { Checkbox, Field, Select } from "../ui/Field.tsx";
import { Form } from "../ui/Form.tsx";
import OpenDialog from "../ui/overlays/OpenDialog.tsx";
import { refreshed } from "./queries.ts";
import { RepositoryChoice } from "./RepositoryChoice.tsx";
import { ScheduleFields } from "./ScheduleFields.tsx";

const BLANK: NewAutomation = { name: "", prompt: "", repos: [], webhook: false, heartbeat: false };

const MODES = [
  ["code", "Code"],
  ["plan", "Plan first"],
  ["ask", "Ask, and change nothing"],
] as const;

interface Props {
  /** Left out for a new one. */
  automation?: Automation;
  onSaved: (saved: Automation) => void;
  onClose: () => void;
}

/** Options that only the API sets, such as several attempts, are kept as they are. */
export function AutomationDialog({ automation, onSaved, onClose }: Props) {
  const { login } = useMe();
  const promptId = useId();
  const [draft, setDraft] = useState(automation?.definition ?? BLANK);
  const [models, setModels] = useState(draft.models?.join(", ") ?? "");
  const [maxCost, setMaxCost] = useState(draft.maxCost?.toString() ?? "");
  const set = (change: Partial<NewAutomation>): void => setDraft({ ...draft, ...change });
  const schedule = draft.schedule ?? { cron: "", timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone };

  const save = useMutation({
    mutationFn: () => {
      const body = {
        ...draft,
        schedule: schedule.cron.trim() ? schedule : null,
        base: draft.base?.trim() || undefined,
        models: models.split(/[\s,]+/).filter(Boolean),
        maxCost: maxCost ? Number(maxCost) : undefined,
      };
      return refreshed(
        automation
          ? client.call("changeAutomation", { params: { automationId: automation.id }, body })
          : client.call("createAutomation", { body }),
      );
    },
    onSuccess: onSaved,
    gcTime: 0,
  });
  const takesOver = automation && automation.owner !== login;

  return (
    <OpenDialog
      title={automation ? "Edit the automation" : "New automation"}
      about={
        takesOver ? `Once you save it, it runs as you and no longer as ${automation.owner}.` : "Its tasks run as you."
      }
      wide
      onClose={onClose}
    >
      <Form label="Automation" onSubmit={save.mutate}>
        <Field
          label="Name"
          placeholder="Update dependencies"
          required
          maxLength={72}
          value={draft.name}
          onChange={(name) => set({ name })}
        />
        <div className="field">
          <label htmlFor={promptId}>{draft.heartbeat ? "Checklist" : "Prompt"}</label>
          <textarea
            id={promptId}
            className="automation-prompt"
            required
            value={draft.prompt}
            onChange={({ target }) => set({ prompt: target.value })}
          />
        </div>
        <Checkbox checked={draft.heartbeat} onChange={(heartbeat) => set({ heartbeat })}>
          Heartbeat: stay silent unless something is found
        </Checkbox>
        <RepositoryChoice chosen={draft.repos} onChange={(repos) => set({ repos })} />
        <ScheduleFields schedule={schedule} onChange={(to) => set({ schedule: to })} />
        <Checkbox checked={draft.webhook} onChange={(webhook) => set({ webhook })}>
          A signed webhook starts it
        </Checkbox>
        <div className="field-row">
          <Select label="Mode" value={draft.mode ?? "code"} options={MODES} onChange={(mode) => set({ mode })} />
          <Field label="Branch" placeholder="Default" value={draft.base ?? ""} onChange={(base) => set({ base })} />
        </div>
        <div className="field-row">
          <Field label="Model" placeholder="Default" value={models} onChange={setModels} />
          <Field
            label="Budget in dollars"
            type="number"
            min={0.01}
            step="any"
            placeholder="Default"
            value={maxCost}
            onChange={setMaxCost}
          />
        </div>
        <Checkbox checked={draft.holdForReview ?? false} onChange={(holdForReview) => set({ holdForReview })}>
          Hold results for review
        </Checkbox>
        <Problem error={save.error} />
        <div className="dialog-actions">
          <button type="submit" className="button primary" disabled={save.isPending}>
            Save
          </button>
        </div>
      </Form>
    </OpenDialog>
  );
}
