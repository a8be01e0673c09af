import "./checklist.css";
import { useMutation } from "@tanstack/react-query";
import { ChevronDown, Circle, CircleCheck, Play } from "lucide-react";
import type { ReactNode } from "react";
import type { Repository } from "../../protocol/api/repositories.ts";
import type { Connections } from "../../protocol/connections.ts";
import { client } from "../api/client.ts";
import { useCounts } from "../api/lists.ts";
import { noteChange } from "../api/live.ts";
import { AddRepository } from "../environments/AddRepository.tsx";
import { GitHubAccess } from "../settings/github/GitHubAccess.tsx";
import { ModelForm } from "../settings/models/ModelForm.tsx";
import { Problem } from "../ui/Callout.tsx";

interface Props {
  connections: Connections;
  repositories: Repository[];
}

/** Shown until the first task of the user's own. Each step is ticked by what the server says, not by a click. */
export default function Checklist({ connections, repositories }: Props) {
  const { model, github, githubApp } = connections;
  const { data: counts } = useCounts();
  const demo = useMutation({
    mutationFn: () => client.call("startDemo", {}),
    onSuccess: ({ items }) => items.forEach(noteChange),
  });
  const hasOwnTasks = repositories.some(({ hasTasks }) => hasTasks);
  const hasTasks = Object.values(counts ?? {}).some(Boolean);

  const steps: StepProps[] = [
    {
      title: "Connect a model",
      done: model?.model,
      about: "The key is tried before it is saved. It stays on the server, and never enters a task's container.",
      children: !model && <ModelForm />,
    },
    {
      title: "Connect GitHub",
      optional: true,
      done: githubApp?.name ?? (github ? "A personal token" : undefined),
      about: "With it, results become pull requests. Without it, they are branches in any git repository.",
      children: <GitHubAccess connections={connections} />,
    },
    {
      title: "Add a repository",
      done: repositories[0]?.name,
      about: "Drydock works out how to set it up and test it.",
      children: <AddRepository />,
    },
    {
      title: "Start a first task",
      done: hasOwnTasks ? "Started" : undefined,
      about: model ? "Describe it in the box below." : "The box for it appears here once there is a model.",
    },
  ];
  // Once the demo has begun, its tasks deserve the screen.
  const next = hasTasks
    ? undefined
    : steps.find(({ done, optional }) => !done && !(optional && repositories.length > 0));

  return (
    <section className="card checklist" aria-labelledby="checklist">
      <div className="cluster">
        <div className="grow">
          <h2 id="checklist">Set up Drydock</h2>
          <p className="muted">
            {hasTasks && !hasOwnTasks
              ? "This is the demo. A recording plays the model. The containers, commands, tests and branches are real."
              : "Or see it work first: the demo runs several tasks on a sample repository, and needs no key."}
          </p>
        </div>
        {!hasTasks && (
          <button type="button" className="button" disabled={demo.isPending} onClick={() => demo.mutate()}>
            <Play />
            Run the demo
          </button>
        )}
        <Problem error={demo.error} />
      </div>
      {steps.map((step) => (
        <Step key={step.title} {...step} open={step === next} />
      ))}
    </section>
  );
}

interface StepProps {
  title: string;
  /** What it was done with. */
  done: string | undefined;
  optional?: boolean;
  about: string;
  children?: ReactNode;
}

function Step({ title, done, optional, about, open, children }: StepProps & { open: boolean }) {
  return (
    <details open={open} aria-label={title}>
      <summary>
        {done ? <CircleCheck aria-label="Done" data-tone="success" /> : <Circle aria-label="To do" />}
        <strong>{title}</strong>
        <span className="muted truncate">{done ?? (optional && "Optional")}</span>
        <ChevronDown />
      </summary>
      <div className="stack">
        <p className="muted">{about}</p>
        {children}
      </div>
    </details>
  );
}
