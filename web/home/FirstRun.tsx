import { useMutation } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { Link } from "wouter";
import { client } from "../api/client.ts";
import { noteChange } from "../api/live.ts";
import { isRecording, useTaskList } from "../api/tasks.ts";
import { ModelForm } from "../settings/ModelForm.tsx";
import { Problem } from "../ui/Callout.tsx";

/** Stands in for the composer until there is a model. */
export function FirstRun() {
  const { tasks } = useTaskList();
  if (!tasks) return null;

  // Once the demo has begun, its tasks deserve the screen.
  if (tasks.some(isRecording)) {
    return (
      <section className="card demo-note">
        <div>
          <h2>This is the demo</h2>
          <p className="muted">A recording plays the model. The containers, commands, tests and branches are real.</p>
        </div>
        <Link href="/settings" className="button primary">
          Connect a model
        </Link>
      </section>
    );
  }

  return (
    <div className="first-run">
      <section className="card padded stack">
        <div>
          <h2>Connect a model</h2>
          <p className="muted">The key stays on the server. It never enters a task's container.</p>
        </div>
        <ModelForm current={null} />
      </section>
      <section className="card padded stack">
        <div>
          <h2>Or see it work first</h2>
          <p className="muted">
            The demo runs several tasks side by side on a sample repository, and needs no key. A recording plays the
            model. All else is real.
          </p>
        </div>
        <DemoButton />
      </section>
    </div>
  );
}

function DemoButton() {
  const demo = useMutation({
    mutationFn: () => client.call("startDemo", {}),
    onSuccess: ({ items }) => items.forEach(noteChange),
  });
  return (
    <>
      <Problem error={demo.error} />
      <div>
        <button type="button" className="button" disabled={demo.isPending} onClick={() => demo.mutate()}>
          <Play />
          Run the demo
        </button>
      </div>
    </>
  );
}
