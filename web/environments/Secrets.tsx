import { Trash2 } from "lucide-react";
import { useState } from "react";
import type { SavedEnvironment } from "../../protocol/environments.ts";
import { client } from "../api/client.ts";
import { Problem } from "../ui/Callout.tsx";
import { Confirm } from "../ui/Confirm.tsx";
import { Field } from "../ui/Field.tsx";
import { Form } from "../ui/Form.tsx";
import { moment } from "../ui/format.ts";
import { useSave } from "./saved.ts";

const BLANK = { name: "", value: "" };

export function Secrets({ repo, secrets }: { repo: string; secrets: SavedEnvironment["secrets"] }) {
  const [{ name, value }, setForm] = useState(BLANK);
  const [doomed, setDoomed] = useState<string>();
  const query = { repo };
  const set = useSave(repo, () => client.call("setSecret", { params: { name: name.trim() }, query, body: { value } }));
  const remove = useSave(repo, (secret: string) => client.call("deleteSecret", { params: { name: secret }, query }));

  return (
    <>
      {secrets.length > 0 && (
        <ul className="card rows">
          {secrets.map((secret) => (
            <li key={secret.name} className="cluster secret">
              <code>{secret.name}</code>
              <span className="muted">Set {moment(secret.updatedAt)}</span>
              <button
                type="button"
                className="button quiet"
                aria-label={`Delete ${secret.name}`}
                onClick={() => setDoomed(secret.name)}
              >
                <Trash2 />
              </button>
            </li>
          ))}
        </ul>
      )}
      {doomed && (
        <Confirm
          title={`Delete ${doomed}?`}
          verb="Delete"
          danger
          call={() => remove.mutateAsync(doomed)}
          onClose={() => setDoomed(undefined)}
        >
          Its value cannot be brought back.
        </Confirm>
      )}
      <Form
        label="Set a secret"
        className="field-row"
        onSubmit={() => set.mutate(undefined, { onSuccess: () => setForm(BLANK) })}
      >
        <Field
          label="Name"
          placeholder="NPM_TOKEN"
          required
          value={name}
          onChange={(to) => setForm({ name: to, value })}
        />
        {/* A password field would drop the line breaks of a pasted key. */}
        <div className="field secret-value">
          <label htmlFor="secret-value">Value</label>
          <textarea
            id="secret-value"
            rows={1}
            required
            autoCapitalize="off"
            autoComplete="off"
            spellCheck={false}
            value={value}
            onChange={(event) => setForm({ name, value: event.target.value })}
          />
        </div>
        <button type="submit" className="button" disabled={set.isPending}>
          Set secret
        </button>
      </Form>
      <Problem error={set.error} />
    </>
  );
}
