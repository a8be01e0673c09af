import { useState } from "react";
import { client, queries } from "../api/client.ts";
import { repositoryDetailsQuery } from "../api/repositories.ts";
import { CallForm } from "../ui/CallForm.tsx";
import { Field } from "../ui/Field.tsx";

export function AddRepository({ onAdded }: { onAdded?: (name: string) => void }) {
  const [repo, setRepo] = useState("");

  async function add(): Promise<void> {
    const { name } = await client.call("addRepository", { body: { repo } });
    await queries.invalidateQueries(repositoryDetailsQuery);
    setRepo("");
    onAdded?.(name);
  }

  return (
    <CallForm label="Add a repository" verb="Add" call={add}>
      <Field
        label="Repository"
        placeholder="owner/name, a git URL or a local path"
        required
        value={repo}
        onChange={setRepo}
      />
    </CallForm>
  );
}
