import { Trash2 } from "lucide-react";
import { useState } from "react";
import type { SavedEnvironment } from "../../protocol/environments.ts";
import { client } from "../api/client.ts";
import { CallForm } from "../ui/CallForm.tsx";
import { Confirm } from "../ui/Confirm.tsx";
import { Field, TextField } from "../ui/Field.tsx";
import { moment } from "../ui/format.ts";
import { saving } from "./saved.ts";

const BLANK = { name: "", value: "" };

export function Secrets({ repo, secrets }: { repo: string; secrets: SavedEnvironment["secrets"] }) {
  const [{ name, value }, setForm] = useState(BLANK);
  const [doomed, setDoomed] = useState<string>();
  const query = { repo };

  async function set(): Promise<void> {
    await saving(repo, client.call("setSecret", { params: { name: name.trim() }, query, body: { value } }));
    setForm(BLANK);
  }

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
          call={() => saving(repo, client.call("deleteSecret", { params: { name: doomed }, query }))}
          onClose={() => setDoomed(undefined)}
        >
          Its value cannot be brought back.
        </Confirm>
      )}
      <CallForm label="Set a secret" verb="Set secret" call={set}>
        <Field
          label="Name"
          placeholder="NPM_TOKEN"
          required
          value={name}
          onChange={(to) => setForm({ name: to, value })}
        />
        {/* A password field would drop the line breaks of a pasted key. */}
        <TextField
          label="Value"
          className="secret-value"
          rows={1}
          required
          autoCapitalize="off"
          autoComplete="off"
          spellCheck={false}
          value={value}
          onChange={(to) => setForm({ name, value: to })}
        />
      </CallForm>
    </>
  );
}
