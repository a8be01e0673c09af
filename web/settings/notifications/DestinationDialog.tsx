import { useState } from "react";
import type { Destination, NotifiedStatus, QuietHours, Service } from "../../../protocol/api/notifications.ts";
import { client } from "../../api/client.ts";
import { withChoice } from "../../ui/choice.ts";
import { entriesOf } from "../../ui/entries.ts";
import { Checkbox, Field, Select } from "../../ui/Field.tsx";
import { FormDialog } from "../../ui/FormDialog.tsx";
import { RepositoryChoice } from "../../ui/RepositoryChoice.tsx";
import { OWN_TIME_ZONE, TimeZoneField } from "../../ui/TimeZoneField.tsx";
import { OCCASIONS, reloadDestinations, SERVICES } from "./destinations.ts";

interface Props {
  /** Without it, the dialog adds one. */
  editing?: Destination;
  onSaved: (saved: Destination) => void;
  onClose: () => void;
}

const STATUSES = Object.keys(OCCASIONS) as NotifiedStatus[];
const BLANK = { name: "", service: "slack" as Service, statuses: STATUSES, repos: [] as string[], quietHours: null };

export function DestinationDialog({ editing, onSaved, onClose }: Props) {
  const [draft, setDraft] = useState<Pick<Destination, keyof typeof BLANK> & { url: string; secret: string }>({
    ...(editing ?? BLANK),
    url: "",
    secret: "",
  });
  const change = (fields: Partial<typeof draft>) => setDraft({ ...draft, ...fields });
  const { name, service, url, secret, statuses, repos, quietHours } = draft;
  const mayKeepUrl = editing?.service === service && !secret;

  async function save(): Promise<void> {
    const access = { service, url: url.trim(), secret: secret || undefined };
    const body = { name, statuses, repos, quietHours, access };
    const saved = await (editing
      ? client.call("changeDestination", {
          params: { id: editing.id },
          body: url ? body : { ...body, access: undefined },
        })
      : client.call("addDestination", { body }));
    await reloadDestinations();
    onSaved(saved);
  }

  return (
    <FormDialog
      title={editing ? `Edit ${editing.name}` : "Add a destination"}
      verb="Save"
      call={save}
      onClose={onClose}
    >
      <div className="field-row">
        <Select
          label="Service"
          options={entriesOf(SERVICES).map(([key, { title }]) => [key, title])}
          value={service}
          onChange={(to) => change({ service: to, secret: "" })}
        />
        <Field label="Name" placeholder="#engineering" required value={name} onChange={(to) => change({ name: to })} />
      </div>
      <Field
        label="Webhook URL"
        type="password"
        hint={SERVICES[service].hint}
        placeholder={mayKeepUrl ? `Saved, at ${editing.host}` : undefined}
        required={!mayKeepUrl}
        value={url}
        onChange={(to) => change({ url: to })}
      />
      {service === "feishu" && (
        <Field
          label="Signing secret"
          type="password"
          hint="If the bot checks signatures. Enter it with each new URL."
          value={secret}
          onChange={(to) => change({ secret: to })}
        />
      )}
      <fieldset className="fields">
        <legend>When a task</legend>
        <div className="cluster switches">
          {STATUSES.map((status) => (
            <Checkbox
              key={status}
              checked={statuses.includes(status)}
              onChange={(on) => change({ statuses: withChoice(statuses, status, on) })}
            >
              {OCCASIONS[status]}
            </Checkbox>
          ))}
        </div>
      </fieldset>
      <RepositoryChoice chosen={repos} onChange={(to) => change({ repos: to })}>
        <small className="muted">With none chosen, all count.</small>
      </RepositoryChoice>
      <QuietFields hours={quietHours} onChange={(to) => change({ quietHours: to })} />
    </FormDialog>
  );
}

function QuietFields({ hours, onChange }: { hours: QuietHours | null; onChange: (hours: QuietHours | null) => void }) {
  const usual = { from: "22:00", until: "08:00", timeZone: OWN_TIME_ZONE };
  const bind = (given: QuietHours, name: keyof QuietHours) => ({
    required: true,
    value: given[name],
    onChange: (to: string) => onChange({ ...given, [name]: to }),
  });
  return (
    <div className="fields quiet-hours">
      <Checkbox checked={hours !== null} onChange={(on) => onChange(on ? usual : null)}>
        Hold messages in quiet hours
      </Checkbox>
      {hours && (
        <div className="field-row">
          <Field label="From" type="time" {...bind(hours, "from")} />
          <Field label="Until" type="time" {...bind(hours, "until")} />
          <TimeZoneField {...bind(hours, "timeZone")} />
        </div>
      )}
    </div>
  );
}
