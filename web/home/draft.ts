import useLocalStorageState from "use-local-storage-state";
import type { NewTask, TaskWithPrompt } from "../../protocol/task.ts";

export interface Prompt {
  id: string;
  text: string;
  /** The same request keeps its key, so sending it twice makes one task. Any edit makes it a new request. */
  idempotencyKey: string;
}

export interface Target {
  repo: string;
  base: string;
  attempts: number;
  /** As typed, with commas between them. */
  models?: string;
}

export interface Draft extends Target {
  prompts: Prompt[];
}

/** `crypto.randomUUID` is missing where the dashboard is served over plain HTTP, as on a LAN. */
function randomKey(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

function newPrompt(text = ""): Prompt {
  return { id: randomKey(), text, idempotencyKey: randomKey() };
}

export function written(prompts: Prompt[]): Prompt[] {
  return prompts.filter((prompt) => prompt.text.trim() !== "");
}

export function optionsOf({ repo, base, attempts, models = "" }: Target): Omit<NewTask, "prompt"> {
  const named = attempts > 1 ? models.split(/[\s,]+/).filter(Boolean) : [];
  return { repo, base: base.trim() || undefined, attempts, models: named.length > 0 ? named : undefined };
}

const BLANK: Draft = { repo: "", base: "", attempts: 1, prompts: [newPrompt()] };

/** The composer's contents, which outlive the page. */
export function useDraft() {
  const [draft, setDraft] = useLocalStorageState("drydock.draft", { defaultValue: BLANK });

  function changePrompts(change: (prompts: Prompt[]) => Prompt[]): void {
    setDraft((current) => {
      const prompts = change(current.prompts);
      return { ...current, prompts: prompts.length > 0 ? prompts : [newPrompt()] };
    });
  }

  function setTarget(target: Partial<Target>): void {
    setDraft((current) => ({
      ...current,
      ...target,
      prompts: current.prompts.map((prompt) => ({ ...prompt, idempotencyKey: randomKey() })),
    }));
  }

  return {
    draft,
    setTarget,
    add: () => changePrompts((prompts) => [...prompts, newPrompt()]),
    edit: (id: string, text: string) =>
      changePrompts((prompts) => prompts.map((prompt) => (prompt.id === id ? { ...newPrompt(text), id } : prompt))),
    remove: (id: string) => changePrompts((prompts) => prompts.filter((prompt) => prompt.id !== id)),
    /** Brings a task back for editing, after whatever is already written. */
    reuse: ({ repo, base, attempts, prompt }: TaskWithPrompt) => {
      setTarget({ repo, base: base ?? "", attempts });
      changePrompts((prompts) => [...written(prompts).filter(({ text }) => text !== prompt), newPrompt(prompt)]);
    },
  };
}
