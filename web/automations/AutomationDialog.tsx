import { useMutation } from "@tanstack/react-query";
import { useId, useState } from "react";
import type { Automation, NewAutomation } from "../../protocol/api/automations.ts";
import { client } from "../api/client.ts";
import { useMe } from "../app/session.ts";
import { Problem } from "../ui/Callout.tsx";
import { Checkbox, Field } from "../ui/Field.tsx";
import { Form } from "../ui/Form.tsx";
import OpenDialog from "../ui/overlays/OpenDialog.tsx";
import { draftOf, OptionFields, optionsIn } from "./OptionFields.tsx";
import { refreshed } from "./queries.ts";
import { RepositoryChoice } from "./RepositoryChoice.tsx";
import { ScheduleFields } from "./ScheduleFields.tsx";

const BLANK: NewAutomation = { name: "", prompt: "", repos: [], webhook: false, heartbeat: false };

interface Props {
  /** Left out for a new one. */
  automation?: Automation;
  onSaved: (saved: Automation) => void;
  onClose: () => void;
}

export function AutomationDialog({ automation, onSaved, onClose }: Props) {
  const { login } = useMe();
  const promptId = useId();
  const [draft, setDraft] = useState(automation?.definition ?? BLANK);
  const [options, setOptions] = useState(draftOf(draft));
  const set = (change: Partial<NewAutomation>): void => setDraft({ ...draft, ...change });
  const schedule = draft.schedule ?? { cron: "", timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone };

  const save = useMutation({
    mutationFn: () => {
      const body = { ...draft, ...optionsIn(options), schedule: schedule.cron.trim() ? schedule : null };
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
            rows={4}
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
        <OptionFields draft={options} onChange={setOptions} />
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
