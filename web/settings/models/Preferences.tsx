import { useState } from "react";
import type { ModelPreferences, ModelSettings } from "../../../protocol/models.ts";
import { client } from "../../api/client.ts";
import { CallForm } from "../../ui/CallForm.tsx";
import { Callout } from "../../ui/Callout.tsx";
import { Field, Select } from "../../ui/Field.tsx";
import { dollars } from "../../ui/format.ts";
import { Section } from "../../ui/Section.tsx";
import { useSetting } from "../../ui/setting.ts";
import { toast } from "../../ui/toast.ts";
import { FromEnvironment } from "../FromEnvironment.tsx";
import { noteSettings } from "./queries.ts";

async function save(body: Partial<ModelPreferences>): Promise<void> {
  noteSettings(await client.call("setModelPreferences", { body }));
  toast("Saved");
}

export function SubagentSection({ models, preferences: { subagentModel }, fromEnvironment }: ModelSettings) {
  const [chosen, choose] = useSetting(subagentModel ?? "", (name) => save({ subagentModel: name || null }));
  const names = new Set([...models.map(({ model }) => model), ...(subagentModel ? [subagentModel] : [])]);
  return (
    <Section title="Subagents" about="An agent can hand part of its work to a subagent, often on a cheaper model.">
      {fromEnvironment.includes("subagentModel") ? (
        <>
          <strong>{subagentModel}</strong>
          <FromEnvironment variable="DRYDOCK_SUBAGENT_MODEL" />
        </>
      ) : (
        <Select
          label="Model for subagents"
          options={[["", "The same as the task's"], ...[...names].map((name) => [name, name] as const)]}
          value={chosen}
          onChange={choose}
        />
      )}
    </Section>
  );
}

export function CostSection({ models, preferences: { maxCost }, fromEnvironment }: ModelSettings) {
  const [typed, setTyped] = useState(String(maxCost ?? ""));
  const unpriced = models.filter(({ price }) => !price).map(({ model }) => model);
  return (
    <Section title="Cost budget" about="An attempt that has spent this much stops, and its work is kept.">
      {fromEnvironment.includes("maxCost") ? (
        <>
          <strong>{dollars(maxCost ?? 0)}</strong>
          <FromEnvironment variable="DRYDOCK_MAX_COST" />
        </>
      ) : (
        <CallForm label="Cost budget" verb="Save" call={() => save({ maxCost: typed ? Number(typed) : null })}>
          <Field
            label="US dollars for each attempt"
            type="number"
            min={0}
            step="any"
            placeholder="No limit"
            value={typed}
            onChange={setTyped}
          />
        </CallForm>
      )}
      {maxCost !== null && unpriced.length > 0 && (
        <Callout tone="warning">
          Under a budget, a model is not called until it has a price: {unpriced.join(", ")}.
        </Callout>
      )}
    </Section>
  );
}
