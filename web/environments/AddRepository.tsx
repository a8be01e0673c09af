import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { client, queries } from "../api/client.ts";
import { repositoryDetailsQuery } from "../api/repositories.ts";
import { Problem } from "../ui/Callout.tsx";
import { Field } from "../ui/Field.tsx";
import { Form } from "../ui/Form.tsx";

export function AddRepository({ onAdded }: { onAdded?: (name: string) => void }) {
  const [repo, setRepo] = useState("");
  const add = useMutation({
    mutationFn: () => client.call("addRepository", { body: { repo } }),
    onSuccess: async ({ name }) => {
      await queries.invalidateQueries(repositoryDetailsQuery);
      setRepo("");
      onAdded?.(name);
    },
  });
  return (
    <>
      <Form label="Add a repository" className="field-row" onSubmit={() => add.mutate()}>
        <Field
          label="Repository"
          placeholder="owner/name, a git URL or a local path"
          required
          value={repo}
          onChange={setRepo}
        />
        <button type="submit" className="button" disabled={add.isPending}>
          Add
        </button>
      </Form>
      <Problem error={add.error} />
    </>
  );
}
