import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { client } from "../../api/client.ts";
import { Problem } from "../../ui/Callout.tsx";
import { Field } from "../../ui/Field.tsx";
import { Form } from "../../ui/Form.tsx";

export function AppForm() {
  const [organization, setOrganization] = useState("");
  const start = useMutation({
    mutationFn: () => client.call("startGitHubApp", { body: { organization: organization.trim() || undefined } }),
    onSuccess: goToGitHub,
  });

  return (
    <Form label="GitHub App" onSubmit={() => start.mutate()}>
      <div className="field-row">
        <Field
          label="Organization"
          placeholder="None: your own account"
          value={organization}
          onChange={setOrganization}
        />
        <button type="submit" className="button primary" disabled={start.isPending}>
          Create GitHub App
        </button>
      </div>
      <Problem error={start.error} />
    </Form>
  );
}

/** GitHub takes a manifest only as a form that the browser posts. */
function goToGitHub({ action, manifest }: { action: string; manifest: string }): void {
  const form = Object.assign(document.createElement("form"), { method: "post", action, hidden: true });
  form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "manifest", value: manifest }));
  document.body.appendChild(form).submit();
}
