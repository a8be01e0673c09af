import { useMutation } from "@tanstack/react-query";
import { Plus, X } from "lucide-react";
import { useRef, useState } from "react";
import { flushSync } from "react-dom";
import { NewTask } from "../../protocol/task.ts";
import { client, queries } from "../api/client.ts";
import { noteChange } from "../api/live.ts";
import { repositoriesQuery } from "../api/repositories.ts";
import { Problem } from "../ui/Callout.tsx";
import { Form } from "../ui/Form.tsx";
import { PromptBox, SUBMIT_KEYS } from "../ui/PromptBox.tsx";
import { type Draft, optionsOf, useDraft, written } from "./draft.ts";
import { TargetFields } from "./TargetFields.tsx";

export function Composer({ model }: { model: string }) {
  const { draft, setTarget, add, edit, remove } = useDraft();
  const [lastSent, setLastSent] = useState<string>();
  const lastBox = useRef<HTMLTextAreaElement>(null);

  // One at a time, and stopping at a refusal, so that tasks queue in the order written.
  // A prompt leaves the draft only once the server has it.
  const submit = useMutation({
    mutationFn: async ({ prompts, ...target }: Draft) => {
      const ready = written(prompts);
      for (const { id, text, idempotencyKey } of ready.length > 0 ? ready : prompts) {
        setLastSent(id);
        const body = NewTask.parse({ ...optionsOf(target), prompt: text });
        noteChange(await client.call("createTask", { body, headers: { "idempotency-key": idempotencyKey } }));
        remove(id);
      }
    },
    onSettled: () => void queries.invalidateQueries(repositoriesQuery),
  });

  function addAndFocus() {
    flushSync(add);
    lastBox.current?.focus();
  }

  const total = written(draft.prompts).length;
  return (
    <Form
      label="New tasks"
      className="card composer"
      onSubmit={() => {
        if (!submit.isPending) submit.mutate(draft, { onSuccess: () => lastBox.current?.focus() });
      }}
    >
      <TargetFields target={draft} model={model} onChange={setTarget} />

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
    </Form>
  );
}
