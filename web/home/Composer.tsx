import { useMutation, useQuery } from "@tanstack/react-query";
import { Plus, X } from "lucide-react";
import { useId, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { MAX_ATTEMPTS, NewTask } from "../../protocol/task.ts";
import { client } from "../api/client.ts";
import { noteChange } from "../api/live.ts";
import { Problem } from "../ui/Callout.tsx";
import { Field, Select } from "../ui/Field.tsx";
import { PromptBox, SUBMIT_KEYS } from "../ui/PromptBox.tsx";
import { type Draft, useDraft, written } from "./draft.ts";

const ATTEMPTS = Array.from({ length: MAX_ATTEMPTS }, (_, index) => [index + 1, String(index + 1)] as const);

export function Composer() {
  const { draft, setTarget, add, edit, remove } = useDraft();
  const [lastSent, setLastSent] = useState<string>();
  const lastBox = useRef<HTMLTextAreaElement>(null);
  const suggestions = useId();
  const repositories = useQuery({
    queryKey: ["repositories"],
    queryFn: ({ signal }) => client.call("listRepositories", { signal }),
  });

  // One at a time, and stopping at a refusal, so that tasks queue in the order written.
  // A prompt leaves the draft only once the server has it.
  const submit = useMutation({
    mutationFn: async ({ repo, base, attempts, prompts }: Draft) => {
      const ready = written(prompts);
      for (const { id, text, idempotencyKey } of ready.length > 0 ? ready : prompts) {
        setLastSent(id);
        const body = NewTask.parse({ repo, base: base.trim() || undefined, attempts, prompt: text });
        noteChange(await client.call("createTask", { body, headers: { "idempotency-key": idempotencyKey } }));
        remove(id);
      }
    },
    onSettled: () => void repositories.refetch(),
  });

  function addAndFocus() {
    flushSync(add);
    lastBox.current?.focus();
  }

  const total = written(draft.prompts).length;
  return (
    <form
      className="card composer"
      aria-label="New tasks"
      onSubmit={(event) => {
        event.preventDefault();
        if (!submit.isPending) submit.mutate(draft, { onSuccess: () => lastBox.current?.focus() });
      }}
    >
      <div className="composer-target">
        <Field
          label="Repository"
          placeholder="owner/name, a git URL or a local path"
          list={suggestions}
          value={draft.repo}
          onChange={(repo) => setTarget({ repo })}
        />
        <Field label="Base" placeholder="Default branch" value={draft.base} onChange={(base) => setTarget({ base })} />
        <Select
          label="Attempts"
          options={ATTEMPTS}
          value={draft.attempts}
          onChange={(attempts) => setTarget({ attempts })}
        />
        <datalist id={suggestions}>
          {repositories.data?.items.map(({ name }) => (
            <option key={name} value={name} />
          ))}
        </datalist>
      </div>

      {draft.prompts.map(({ id, text }, index, all) => (
        <div key={id} className="composer-prompt">
          <PromptBox
            ref={index === all.length - 1 ? lastBox : undefined}
            label={`Task ${index + 1}`}
            placeholder={index === 0 ? "Describe a change to make, or ask about the code" : "Describe another task"}
            readOnly={submit.isPending}
            value={text}
            onChange={(edited) => edit(id, edited)}
          />
          {all.length > 1 && (
            <button
              type="button"
              className="button quiet"
              aria-label={`Remove task ${index + 1}`}
              onClick={() => remove(id)}
            >
              <X />
            </button>
          )}
          {id === lastSent && <Problem error={submit.error} />}
        </div>
      ))}

      <div className="composer-actions">
        <button type="button" className="button quiet" onClick={addAndFocus}>
          <Plus />
          Add a task
        </button>
        <span className="muted wide-only">{SUBMIT_KEYS}</span>
        <button type="submit" className="button primary" disabled={submit.isPending}>
          {total > 1 ? `Start ${total} tasks` : "Start task"}
        </button>
      </div>
    </form>
  );
}
