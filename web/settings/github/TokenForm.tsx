import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { client, connectionsQuery, queries } from "../../api/client.ts";
import { Callout, Problem } from "../../ui/Callout.tsx";
import { Field } from "../../ui/Field.tsx";
import { Form } from "../../ui/Form.tsx";

export function TokenForm() {
  const [token, setToken] = useState("");
  const save = useMutation({
    mutationFn: async () => {
      queries.setQueryData(connectionsQuery.queryKey, await client.call("connectGitHub", { body: { token } }));
      setToken("");
    },
  });

  return (
    <Form label="Token" onSubmit={() => save.mutate()}>
      <Field
        label="Access token"
        type="password"
        hint="It needs write access to the contents and pull requests of your repositories."
        required
        value={token}
        onChange={setToken}
      />
      <Problem error={save.error} />
      {save.isSuccess && <Callout tone="success">GitHub accepted the token, and it is saved.</Callout>}
      <div>
        <button type="submit" className="button" disabled={save.isPending}>
          {save.isPending ? "Trying the token…" : "Test and save"}
        </button>
      </div>
    </Form>
  );
}
