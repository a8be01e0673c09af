import { useMutation } from "@tanstack/react-query";
import useLocalStorageState from "use-local-storage-state";
import { client } from "../api/client.ts";
import { Callout, Problem } from "../ui/Callout.tsx";
import { Form } from "../ui/Form.tsx";
import { saving } from "./saved.ts";

const EXAMPLE = `# For example:
packages: [libpq-dev]
setup: npm ci
test: npm test
network:
  allow: [api.example.com]`;

export function SettingsForm({ repo, saved }: { repo: string; saved: string }) {
  // Edits outlive the page until the server has taken them.
  const [settings = saved, edit, draft] = useLocalStorageState<string>(`drydock.settings.${repo}`);
  const save = useMutation({
    mutationFn: () => saving(repo, client.call("saveSettings", { query: { repo }, body: { settings } })),
  });
  const faultyLine = Number(/\bline (\d+)/i.exec(save.error?.message ?? "")?.[1]);
  const isEdited = settings !== saved;

  function discard(): void {
    draft.removeItem();
    save.reset();
  }

  return (
    <Form label="Settings" onSubmit={() => save.mutate(undefined, { onSuccess: draft.removeItem })}>
      <div className="editor">
        <pre aria-hidden>
          {settings.split("\n").map((_, index) => (
            <span key={index} data-faulty={index + 1 === faultyLine}>
              {index + 1}
            </span>
          ))}
        </pre>
        <textarea
          aria-label="Settings in YAML"
          aria-invalid={save.isError}
          placeholder={EXAMPLE}
          wrap="off"
          rows={Math.max(8, settings.split("\n").length + 1)}
          autoCapitalize="off"
          spellCheck={false}
          readOnly={save.isPending}
          value={settings}
          onChange={(event) => edit(event.target.value)}
        />
      </div>
      <Problem error={save.error} />
      {save.isSuccess && !isEdited && <Callout tone="success">Saved. The next task uses these settings.</Callout>}
      <div className="cluster">
        <button type="submit" className="button" disabled={save.isPending}>
          Save settings
        </button>
        {isEdited && (
          <button type="button" className="button quiet" onClick={discard}>
            Discard unsaved changes
          </button>
        )}
      </div>
    </Form>
  );
}
