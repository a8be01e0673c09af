import { useState } from "react";
import { client, connectionsQuery, queries } from "../../api/client.ts";
import { CallForm } from "../../ui/CallForm.tsx";
import { Field } from "../../ui/Field.tsx";

export function TokenForm() {
  const [token, setToken] = useState("");

  async function save(): Promise<void> {
    queries.setQueryData(connectionsQuery.queryKey, await client.call("connectGitHub", { body: { token } }));
    setToken("");
  }

  return (
    <CallForm
      label="Token"
      layout="stack"
      verb="Test and save"
      busy="Trying the token…"
      done="GitHub accepted the token, and it is saved."
      call={save}
    >
      <Field
        label="Access token"
        type="password"
        hint="It needs write access to the contents and pull requests of your repositories."
        required
        value={token}
        onChange={setToken}
      />
    </CallForm>
  );
}
