import { useState } from "react";
import { client } from "../../api/client.ts";
import { CallForm } from "../../ui/CallForm.tsx";
import { Field } from "../../ui/Field.tsx";

export function AppForm() {
  const [organization, setOrganization] = useState("");
  const start = () => client.call("startGitHubApp", { body: { organization: organization.trim() || undefined } });

  return (
    <CallForm label="GitHub App" verb="Create GitHub App" primary call={() => start().then(goToGitHub)}>
      <Field
        label="Organization"
        placeholder="None: your own account"
        value={organization}
        onChange={setOrganization}
      />
    </CallForm>
  );
}

/** GitHub takes a manifest only as a form that the browser posts. */
function goToGitHub({ action, manifest }: { action: string; manifest: string }): void {
  const form = Object.assign(document.createElement("form"), { method: "post", action, hidden: true });
  form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "manifest", value: manifest }));
  document.body.appendChild(form).submit();
}
