import useLocalStorageState from "use-local-storage-state";
import type { AgentName, Mode, NewTask, TaskWithPrompt } from "../../protocol/task.ts";

export interface Prompt {
  id: string;
  text: string;
  /** The same request keeps its key, so sending it twice makes one task. Any edit makes it a new request. */
  idempotencyKey: string;
}

/** What all of the composer's tasks share. */
export interface Target {
  repo: string;
  base: string;
  mode: Mode;
  agent: AgentName;
  attempts: number;
  models: string[];
  holdForReview: boolean;
}

export interface Draft extends Target {
  prompts: Prompt[];
}

/** `crypto.randomUUID` is missing where the dashboard is served over plain HTTP, as on a LAN. */
function randomKey(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export function newPrompt(text = ""): Prompt {
  return { id: randomKey(), text, idempotencyKey: randomKey() };
}

export function written(prompts: Prompt[]): Prompt[] {
  return prompts.filter((prompt) => prompt.text.trim() !== "");
}

export function optionsOf({
  repo,
  base,
  mode,
  agent,
  attempts,
  models,
  holdForReview,
}: Target): Omit<NewTask, "prompt"> {
  return {
    repo,
    base: base || undefined,
    mode,
    agent,
    attempts,
    models: models.length > 0 ? models.slice(0, attempts) : undefined,
    holdForReview: holdForReview || undefined,
  };
}

const BLANK: Draft = {
  repo: "",
  base: "",
  mode: "code",
  agent: "drydock",
  attempts: 1,
  models: [],
  holdForReview: false,
  prompts: [newPrompt()],
};

/** The composer's contents, which outlive the page. */
export function useDraft() {
  const [draft, setDraft] = useLocalStorageState("drydock.composer", { defaultValue: BLANK });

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
    changePrompts,
    /** Without `text`, only the request's key is renewed. */
    edit: (id: string, text?: string) =>
      changePrompts((prompts) => prompts.map((one) => (one.id === id ? { ...newPrompt(text ?? one.text), id } : one))),
    remove: (id: string) => changePrompts((prompts) => prompts.filter((prompt) => prompt.id !== id)),
    /** Brings a task back for editing, after whatever is already written. */
    reuse: ({ repo, base, mode, agent, attempts, prompt }: TaskWithPrompt) => {
      setTarget({ repo, base: base ?? "", mode, agent, attempts });
      changePrompts((prompts) => [...written(prompts).filter(({ text }) => text !== prompt), newPrompt(prompt)]);
    },
  };
}
