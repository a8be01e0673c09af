import { useState } from "react";
import type { Automation, NewAutomation } from "../../protocol/api/automations.ts";
import { client } from "../api/client.ts";
import { useMe } from "../app/session.ts";
import { Checkbox, Field, TextField } from "../ui/Field.tsx";
import { FormDialog } from "../ui/FormDialog.tsx";
import { RepositoryChoice } from "../ui/RepositoryChoice.tsx";
import { OWN_TIME_ZONE } from "../ui/TimeZoneField.tsx";
import { draftOf, OptionFields, optionsIn } from "./OptionFields.tsx";
import { refreshed } from "./queries.ts";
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
  const [draft, setDraft] = useState(automation?.definition ?? BLANK);
  const [options, setOptions] = useState(draftOf(draft));
  const set = (change: Partial<NewAutomation>): void => setDraft({ ...draft, ...change });
  const schedule = draft.schedule ?? { cron: "", timeZone: OWN_TIME_ZONE };

  function save(): Promise<Automation> {
    const body = { ...draft, ...optionsIn(options), schedule: schedule.cron.trim() ? schedule : null };
    return automation
      ? client.call("changeAutomation", { params: { automationId: automation.id }, body })
      : client.call("createAutomation", { body });
  }
  const takesOver = automation && automation.owner !== login;

  return (
    <FormDialog
      title={automation ? "Edit the automation" : "New automation"}
      about={
        takesOver ? `Once you save it, it runs as you and no longer as ${automation.owner}.` : "Its tasks run as you."
      }
      wide
      verb="Save"
      call={() => refreshed(save()).then(onSaved)}
      onClose={onClose}
    >
      <Field
        label="Name"
        placeholder="Update dependencies"
        required
        maxLength={72}
        value={draft.name}
        onChange={(name) => set({ name })}
      />
      <TextField
        label={draft.heartbeat ? "Checklist" : "Prompt"}
        rows={4}
        required
        value={draft.prompt}
        onChange={(prompt) => set({ prompt })}
      />
      <Checkbox checked={draft.heartbeat} onChange={(heartbeat) => set({ heartbeat })}>
        Heartbeat: stay silent unless something is found
      </Checkbox>
      <RepositoryChoice chosen={draft.repos} onChange={(repos) => set({ repos })} />
      <ScheduleFields schedule={schedule} onChange={(to) => set({ schedule: to })} />
      <Checkbox checked={draft.webhook} onChange={(webhook) => set({ webhook })}>
        A signed webhook starts it
      </Checkbox>
      <details className="aside" open={Boolean(automation)}>
        <summary>More options</summary>
        <div className="stack">
          <OptionFields draft={options} onChange={setOptions} />
        </div>
      </details>
    </FormDialog>
  );
}
