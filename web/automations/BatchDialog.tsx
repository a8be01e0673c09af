import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { useLocation } from "wouter";
import { client } from "../api/client.ts";
import { optionsOf, type Prompt, type Target } from "../home/draft.ts";
import { Problem } from "../ui/Callout.tsx";
import { Form } from "../ui/Form.tsx";
import { count } from "../ui/format.ts";
import OpenDialog from "../ui/overlays/OpenDialog.tsx";
import { RepositoryChoice } from "./RepositoryChoice.tsx";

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
  const start = useMutation({
    mutationFn: () =>
      client.call("createBatch", {
        body: { ...options, repos, prompt: prompt.text },
        headers: { "idempotency-key": prompt.idempotencyKey },
      }),
    onSuccess: ({ id }) => {
      onStarted();
      navigate(`/batches/${id}`);
    },
  });
  const branch = options.base ? `on its branch ${options.base}` : "on its default branch";

  return (
    <OpenDialog
      title="Run it in many repositories"
      about={`Each gets a task with the composer's options, ${branch}.`}
      onClose={onClose}
    >
      <Form label="Batch" onSubmit={start.mutate}>
        <RepositoryChoice chosen={repos} onChange={setRepos} />
        <Problem error={start.error} />
        <div className="dialog-actions">
          <button type="submit" className="button primary" disabled={repos.length === 0 || start.isPending}>
            Start {count(repos.length, "task")}
          </button>
        </div>
      </Form>
    </OpenDialog>
  );
}
