import { useState } from "react";
import { useLocation } from "wouter";
import { client } from "../api/client.ts";
import { optionsOf, type Prompt, type Target } from "../home/draft.ts";
import { FormDialog } from "../ui/FormDialog.tsx";
import { count } from "../ui/format.ts";
import { RepositoryChoice } from "../ui/RepositoryChoice.tsx";

interface Props {
  target: Target;
  prompt: Prompt;
  /** The server has the prompt now. */
  onStarted: () => void;
  onClose: () => void;
}

/** Sends the composer's prompt to several repositories, and leads to their batch. */
export default function BatchDialog({ target, prompt, onStarted, onClose }: Props) {
  const [, navigate] = useLocation();
  const { repo, ...options } = optionsOf(target);
  const [repos, setRepos] = useState(repo ? [repo] : []);

  async function start(): Promise<void> {
    const { id } = await client.call("createBatch", {
      body: { ...options, repos, prompt: prompt.text },
      headers: { "idempotency-key": prompt.idempotencyKey },
    });
    onStarted();
    navigate(`/batches/${id}`);
  }
  const branch = options.base ? `on its branch ${options.base}` : "on its default branch";

  return (
    <FormDialog
      title="Run it in many repositories"
      about={`Each gets a task with the composer's options, ${branch}.`}
      verb={`Start ${count(repos.length, "task")}`}
      disabled={repos.length === 0}
      call={start}
      onClose={onClose}
    >
      <RepositoryChoice chosen={repos} onChange={setRepos} />
    </FormDialog>
  );
}
