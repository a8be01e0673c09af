import "./models.css";
import { useState } from "react";
import type { ConfiguredModel } from "../../../protocol/models.ts";
import { client } from "../../api/client.ts";
import { CallForm } from "../../ui/CallForm.tsx";
import { withChoice } from "../../ui/choice.ts";
import { entriesOf } from "../../ui/entries.ts";
import { Checkbox, Field, Select } from "../../ui/Field.tsx";
import { blankDraft, bodyOf, type Draft, draftOf } from "./draft.ts";
import { PROVIDER_FORMS } from "./providers.ts";
import { noteSettings } from "./queries.ts";

interface Props {
  /** Without it, the form adds a model. */
  editing?: ConfiguredModel;
  onSaved?: () => void;
}

export function ModelForm({ editing, onSaved }: Props) {
  const [draft, setDraft] = useState(() => (editing ? draftOf(editing) : blankDraft("anthropic")));
  const change = (fields: Partial<Draft>) => setDraft({ ...draft, ...fields });
  const bind = (name: Exclude<keyof Draft, "keepKeys" | "fallback">) => ({
    value: draft[name],
    onChange: (value: string) => change({ [name]: value }),
  });
  const form = PROVIDER_FORMS[draft.provider];
  const providers = entriesOf(PROVIDER_FORMS)
    .filter(([provider]) => provider !== "replay" || provider === draft.provider)
    .map(([provider, { title }]) => [provider, title] as const);
  const price = {
    type: "number",
    min: 0,
    step: "any",
    required: Boolean(draft.input || draft.output || draft.cachedInput),
  };

  async function save(): Promise<void> {
    noteSettings(await client.call("connectModel", { body: { ...bodyOf(draft), replaces: editing?.model } }));
    if (editing) onSaved?.();
    else setDraft({ ...blankDraft(draft.provider), name: "" });
  }

  return (
    <CallForm
      label="Model"
      layout={editing ? "dialog" : "stack"}
      primary
      verb="Test and save"
      busy="Trying the model…"
      done="The model answered, and is saved."
      call={save}
    >
      <Select label="Provider" options={providers} value={draft.provider} onChange={(to) => setDraft(blankDraft(to))} />
      <Field label={form.nameLabel ?? "Model name"} placeholder={form.nameExample} required {...bind("name")} />
      {form.address && <Field label={form.address.label} placeholder={form.address.example} {...bind("baseUrl")} />}
      {form.regionExample && <Field label="Region" placeholder={form.regionExample} {...bind("region")} />}
      {editing && editing.keys.length > 0 && (
        <div className="cluster">
          {[...editing.keys.entries()].map(([place, hint]) => (
            <Checkbox
              key={place}
              checked={draft.keepKeys.includes(place)}
              onChange={(keep) => change({ keepKeys: withChoice(draft.keepKeys, place, keep) })}
            >
              Keep key {place + 1} <code className="muted">{hint}</code>
            </Checkbox>
          ))}
        </div>
      )}
      <Field
        label={editing?.keys.length ? "Another API key" : "API key"}
        type="password"
        hint={form.keyHint ?? "Put commas between several. Leave it empty to share the key of another model."}
        {...bind("keys")}
      />
      <details className="aside" open={Boolean(editing)}>
        <summary>More options</summary>
        <div className="stack">
          {!form.address && <Field label="Proxy or gateway address" placeholder="None" {...bind("baseUrl")} />}
          {draft.provider === "vertex" && (
            <Field label="Project" placeholder="As in the key file" {...bind("project")} />
          )}
          <Field
            label="Context window, in tokens"
            type="number"
            min={1024}
            placeholder={String(editing?.contextTokens ?? "From the bundled list")}
            {...bind("contextTokens")}
          />
          <div className="field-row prices">
            <Field label="Input price" {...price} {...bind("input")} />
            <Field label="Output price" {...price} {...bind("output")} />
            <Field label="Cached price" {...price} required={false} {...bind("cachedInput")} />
          </div>
          <small className="muted">In US dollars for a million tokens. Left empty, the bundled list gives them.</small>
          <Checkbox checked={draft.fallback} onChange={(fallback) => change({ fallback })}>
            Take over when the models above fail
          </Checkbox>
        </div>
      </details>
    </CallForm>
  );
}
