import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { type Connections, DEFAULT_MODELS, ModelConnection, type Provider } from "../../protocol/connections.ts";
import { client, connectionsQuery, queries } from "../api/client.ts";
import { Callout, Problem } from "../ui/Callout.tsx";
import { Field, Select } from "../ui/Field.tsx";
import { Form } from "../ui/Form.tsx";

type Choice = Exclude<Provider, "replay">;

const PROVIDERS: [Choice, string][] = [
  ["anthropic", "Anthropic"],
  ["openai", "OpenAI"],
  ["google", "Google"],
  ["compatible", "OpenAI-compatible server"],
];

/** A model's own name may hold slashes too. */
function withoutProvider(model: string): string {
  return model.slice(model.indexOf("/") + 1);
}

function blankForm(provider: Choice) {
  const name = provider === "compatible" ? "" : withoutProvider(DEFAULT_MODELS[provider]);
  return { provider, name, apiKey: "", baseUrl: "" };
}

function formFor(current: Connections["model"]) {
  const provider = PROVIDERS.find(([name]) => current?.model.startsWith(`${name}/`))?.[0];
  if (!current || !provider) return blankForm("anthropic");
  return { provider, name: withoutProvider(current.model), apiKey: "", baseUrl: current.baseUrl ?? "" };
}

export function ModelForm({ current }: { current: Connections["model"] }) {
  const [form, setForm] = useState(() => formFor(current));
  const change = (fields: Partial<typeof form>) => setForm({ ...form, ...fields });
  const compatible = form.provider === "compatible";

  const save = useMutation({
    mutationFn: async () => {
      const body = ModelConnection.parse({
        model: `${form.provider}/${form.name.trim()}`,
        apiKey: form.apiKey || undefined,
        baseUrl: form.baseUrl.trim() || undefined,
      });
      queries.setQueryData(connectionsQuery.queryKey, await client.call("connectModel", { body }));
      change({ apiKey: "" });
    },
  });

  return (
    <Form label="Model" onSubmit={() => save.mutate()}>
      <Select label="Provider" options={PROVIDERS} value={form.provider} onChange={(to) => setForm(blankForm(to))} />
      <Field label="Model name" required value={form.name} onChange={(name) => change({ name })} />
      {(compatible || form.baseUrl) && (
        <Field
          label="Base URL"
          placeholder="http://localhost:11434/v1"
          required={compatible}
          value={form.baseUrl}
          onChange={(baseUrl) => change({ baseUrl })}
        />
      )}
      <Field
        label="API key"
        type="password"
        hint={compatible ? "Leave it empty if the server needs none." : undefined}
        required={!compatible}
        value={form.apiKey}
        onChange={(apiKey) => change({ apiKey })}
      />
      <Problem error={save.error} />
      {save.isSuccess && <Callout tone="success">The model answered, and is saved.</Callout>}
      <div>
        <button type="submit" className="button primary" disabled={save.isPending}>
          {save.isPending ? "Trying the model…" : "Test and save"}
        </button>
      </div>
    </Form>
  );
}
