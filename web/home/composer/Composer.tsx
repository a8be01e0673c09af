import "./composer.css";
import { useQuery } from "@tanstack/react-query";
import { CircleDot, Layers, Plus } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { useHistoryState } from "wouter/use-browser-location";
import { client } from "../../api/client.ts";
import { repositoryDetailsQuery } from "../../api/repositories.ts";
import { Problem } from "../../ui/Callout.tsx";
import { useCommands } from "../../ui/commands.ts";
import { Form } from "../../ui/Form.tsx";
import { AttachButton } from "../../ui/images/Attachments.tsx";
import { Keys } from "../../ui/Keys.tsx";
import { lazily } from "../../ui/lazily.tsx";
import { toast } from "../../ui/toast.ts";
import { newPrompt, type Prompt, useDraft, written } from "../draft.ts";
import { useDraftImages } from "./draft-images.ts";
import { PromptRow } from "./PromptRow.tsx";
import { useSubmit } from "./submit.ts";
import { TargetChips } from "./TargetChips.tsx";

const BatchDialog = lazily(() => import("../../automations/BatchDialog.tsx"));
const IssuePicker = lazily(() => import("./IssuePicker.tsx"));

export function Composer({ model }: { model: string }) {
  const { draft, setTarget, changePrompts, edit, remove } = useDraft();
  const { data: repositories = [] } = useQuery(repositoryDetailsQuery);
  const repository = repositories.find(({ name }) => name === draft.repo);
  const imagesOf = useDraftImages(edit);
  const submit = useSubmit(imagesOf, remove);
  const [pickingIssues, setPickingIssues] = useState(false);
  const [batching, setBatching] = useState(false);
  const lastBox = useRef<HTMLTextAreaElement>(null);

  // It is saved, so that the choice does not follow what others use meanwhile.
  const suggestion = draft.repo ? undefined : repositories[0]?.name;
  useEffect(() => {
    if (suggestion) setTarget({ repo: suggestion });
  });

  const asked = useHistoryState<{ compose?: number } | null>()?.compose;
  useEffect(() => {
    if (asked) lastBox.current?.focus();
  }, [asked]);

  // A sandbox starts while the prompt is being written. If it cannot, the task will say why.
  const toWarm = written(draft.prompts).length > 0 && repository?.name;
  useEffect(() => {
    if (toWarm) client.call("warmRepository", { body: { repo: toWarm } }).catch(() => {});
  }, [toWarm]);

  function addAndFocus(): void {
    flushSync(() => changePrompts((prompts) => [...prompts, newPrompt()]));
    lastBox.current?.focus();
  }

  /** The first of them keeps the prompt's id, and so its images. */
  function split(whole: Prompt, texts: string[]): void {
    const parts = texts.map((text, index) => ({ ...newPrompt(text), ...(index === 0 && { id: whole.id }) }));
    changePrompts((prompts) => prompts.flatMap((prompt) => (prompt.id === whole.id ? parts : prompt)));
    const undo = () =>
      changePrompts((prompts) => [whole, ...prompts.filter(({ id }) => !parts.some((part) => part.id === id))]);
    toast(`Split into ${parts.length} tasks`, { action: { label: "Undo", onClick: undo } });
  }

  const hasIssues = repository?.kind === "github";
  const pickIssues = () => setPickingIssues(true);
  useCommands("General", [
    hasIssues && { label: "Start tasks from issues", icon: CircleDot, keys: "i", run: pickIssues },
  ]);

  const total = written(draft.prompts).length;
  // A batch has one prompt, and no images.
  const lone = written(draft.prompts).find(({ id }) => total === 1 && imagesOf(id).images.length === 0);
  return (
    <>
      <Form
        label="New tasks"
        className="card composer"
        onSubmit={() => {
          if (!submit.isPending) submit.mutate(draft, { onSuccess: () => lastBox.current?.focus() });
        }}
      >
        <div className="composer-prompts">
          {draft.prompts.map((prompt, index, all) => (
            <PromptRow
              key={prompt.id}
              ref={index === all.length - 1 ? lastBox : undefined}
              number={index + 1}
              text={prompt.text}
              mode={draft.mode}
              readOnly={submit.isPending}
              attached={imagesOf(prompt.id)}
              onEdit={(text) => edit(prompt.id, text)}
              onSplit={(texts) => split(prompt, texts)}
              onRemove={all.length > 1 ? () => remove(prompt.id) : undefined}
            >
              {prompt.id === submit.lastSent && <Problem error={submit.error} />}
            </PromptRow>
          ))}
        </div>
        <TargetChips target={draft} repository={repository} model={model} onChange={setTarget} />
        <div className="composer-actions">
          <button type="button" className="button quiet" onClick={addAndFocus}>
            <Plus />
            Add a task
          </button>
          {hasIssues && (
            <button type="button" className="button quiet" aria-label="Issues" onClick={pickIssues}>
              <CircleDot />
              <span className="wide-only">Issues</span>
            </button>
          )}
          {lone && repositories.length > 1 && (
            <button
              type="button"
              className="button quiet"
              aria-label="Many repositories"
              onClick={() => setBatching(true)}
            >
              <Layers />
              <span className="wide-only">Many repositories</span>
            </button>
          )}
          <AttachButton {...imagesOf(draft.prompts.at(-1)?.id ?? "")} />
          <span className="composer-keys">
            <span className="wide-only">
              <Keys keys="$mod+Enter" />
            </span>
          </span>
          <button type="submit" className="button primary" disabled={submit.isPending}>
            {total > 1 ? `Start ${total} tasks` : "Start task"}
          </button>
        </div>
      </Form>
      {batching && lone && (
        <BatchDialog
          target={draft}
          prompt={lone}
          onStarted={() => remove(lone.id)}
          onClose={() => setBatching(false)}
        />
      )}
      {pickingIssues && <IssuePicker target={draft} onClose={() => setPickingIssues(false)} />}
    </>
  );
}
