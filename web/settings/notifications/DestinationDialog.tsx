import { useMutation, useQuery } from "@tanstack/react-query";
import { ChevronDown } from "lucide-react";
import { useId, useState } from "react";
import type { Destination, NotifiedStatus, QuietHours, Service } from "../../../protocol/api/notifications.ts";
import { client } from "../../api/client.ts";
import { repositoriesQuery } from "../../api/repositories.ts";
import { Problem } from "../../ui/Callout.tsx";
import { Dialog } from "../../ui/Dialog.tsx";
import { Checkbox, Field, Select } from "../../ui/Field.tsx";
import { Form } from "../../ui/Form.tsx";
import { repositoryName } from "../../ui/format.ts";
import { Picker } from "../../ui/Picker.tsx";
import { OCCASIONS, reloadDestinations, SERVICES } from "./destinations.ts";

interface Props {
  /** Without it, the dialog adds one. */
  editing?: Destination;
  onSaved: (saved: Destination) => void;
  onClose: () => void;
}

const STATUSES = Object.keys(OCCASIONS) as NotifiedStatus[];
const BLANK = { name: "", service: "slack" as Service, statuses: STATUSES, repos: [] as string[], quietHours: null };

function toggled<Item>(items: Item[], item: Item): Item[] {
  return items.includes(item) ? items.filter((other) => other !== item) : [...items, item];
}

export function DestinationDialog({ editing, onSaved, onClose }: Props) {
  const [draft, setDraft] = useState<Pick<Destination, keyof typeof BLANK> & { url: string; secret: string }>({
    ...(editing ?? BLANK),
    url: "",
    secret: "",
  });
  const change = (fields: Partial<typeof draft>) => setDraft({ ...draft, ...fields });
  const { name, service, url, secret, statuses, repos, quietHours } = draft;
  const { data: known = [] } = useQuery(repositoriesQuery);
  const mayKeepUrl = editing?.service === service && !secret;

  const save = useMutation({
    mutationFn: () => {
      const body = {
        name,
        statuses,
        repos,
        quietHours,
        access: { service, url: url.trim(), secret: secret || undefined },
      };
      if (!editing) return client.call("addDestination", { body });
      return client.call("changeDestination", {
        params: { id: editing.id },
        body: url ? body : { ...body, access: undefined },
      });
    },
    onSuccess: (saved) => reloadDestinations().then(() => onSaved(saved)),
  });

  return (
    <Dialog title={editing ? `Edit ${editing.name}` : "Add a destination"} onClose={onClose}>
      <Form label="Destination" onSubmit={() => save.mutate()}>
        <div className="field-row">
          <Select
            label="Service"
            options={Object.entries(SERVICES).map(([key, { title }]) => [key as Service, title] as const)}
            value={service}
            onChange={(to) => change({ service: to, secret: "" })}
          />
          <Field
            label="Name"
            placeholder="#engineering"
            required
            value={name}
            onChange={(to) => change({ name: to })}
          />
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
        <fieldset className="destination-choices">
          <legend>When a task</legend>
          <div className="cluster switches">
            {STATUSES.map((status) => (
              <Checkbox
                key={status}
                checked={statuses.includes(status)}
                onChange={() => change({ statuses: toggled(statuses, status) })}
              >
                {OCCASIONS[status]}
              </Checkbox>
            ))}
          </div>
        </fieldset>
        <fieldset className="destination-choices">
          <legend>In</legend>
          <div>
            <Picker
              label="Repositories"
              placeholder="Find a repository"
              options={known.map((value) => ({ value }))}
              chosen={repos}
              note="With none chosen, all count."
              onPick={(repo) => change({ repos: toggled(repos, repo) })}
            >
              <button type="button" className="button">
                <span className="truncate">{repos.map(repositoryName).join(", ") || "All repositories"}</span>
                <ChevronDown />
              </button>
            </Picker>
          </div>
        </fieldset>
        <QuietFields hours={quietHours} onChange={(to) => change({ quietHours: to })} />
        <Problem error={save.error} />
        <div className="dialog-actions">
          <button type="submit" className="button primary" disabled={save.isPending}>
            Save
          </button>
        </div>
      </Form>
    </Dialog>
  );
}

function QuietFields({ hours, onChange }: { hours: QuietHours | null; onChange: (hours: QuietHours | null) => void }) {
  const zones = useId();
  const usual = { from: "22:00", until: "08:00", timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone };
  const bind = (given: QuietHours, name: keyof QuietHours) => ({
    required: true,
    value: given[name],
    onChange: (to: string) => onChange({ ...given, [name]: to }),
  });
  return (
    <div className="destination-choices">
      <Checkbox checked={hours !== null} onChange={(on) => onChange(on ? usual : null)}>
        Hold messages in quiet hours
      </Checkbox>
      {hours && (
        <div className="field-row">
          <Field label="From" type="time" {...bind(hours, "from")} />
          <Field label="Until" type="time" {...bind(hours, "until")} />
          <Field label="Time zone" list={zones} {...bind(hours, "timeZone")} />
          <datalist id={zones}>
            {Intl.supportedValuesOf("timeZone").map((zone) => (
              <option key={zone} value={zone} />
            ))}
          </datalist>
        </div>
      )}
    </div>
  );
}
