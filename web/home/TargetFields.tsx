import { useQuery } from "@tanstack/react-query";
import { useEffect, useId } from "react";
import { MAX_ATTEMPTS } from "../../protocol/task.ts";
import { client } from "../api/client.ts";
import { repositoriesQuery } from "../api/repositories.ts";
import { Field, Select } from "../ui/Field.tsx";
import type { Target } from "./draft.ts";

const ATTEMPTS = Array.from({ length: MAX_ATTEMPTS }, (_, index) => [index + 1, String(index + 1)] as const);

interface Props {
  target: Target;
  /** The install's own. */
  model: string;
  onChange: (change: Partial<Target>) => void;
}

/** What all of the composer's tasks share. */
export function TargetFields({ target, model, onChange }: Props) {
  const suggestions = useId();
  const { data: repositories = [] } = useQuery(repositoriesQuery);
  const known = repositories.find((name) => name === target.repo.trim());

  // A sandbox starts while the prompt is being written. If it cannot, the task will say why.
  useEffect(() => {
    if (known) client.call("warmRepository", { body: { repo: known } }).catch(() => {});
  }, [known]);

  return (
    <div className="composer-target">
      <Field
        label="Repository"
        placeholder="owner/name, a git URL or a local path"
        list={suggestions}
        value={target.repo}
        onChange={(repo) => onChange({ repo })}
      />
      <Field label="Base" placeholder="Default branch" value={target.base} onChange={(base) => onChange({ base })} />
      <Select
        label="Attempts"
        options={ATTEMPTS}
        value={target.attempts}
        onChange={(attempts) => onChange({ attempts })}
      />
      {target.attempts > 1 && (
        <Field
          label="Models"
          placeholder={model}
          hint="Optional. Name several, with commas between them, and the attempts take them in turn."
          value={target.models ?? ""}
          onChange={(models) => onChange({ models })}
        />
      )}
      <datalist id={suggestions}>
        {repositories.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </div>
  );
}
