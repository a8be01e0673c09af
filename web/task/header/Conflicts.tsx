import { Link } from "wouter";
import type { Task } from "../../../protocol/task.ts";
import { client } from "../../api/client.ts";
import { isChangeable } from "../../api/tasks.ts";
import { useMe } from "../../app/session.ts";
import { Action } from "../../ui/Action.tsx";
import { Callout } from "../../ui/Callout.tsx";

export function Conflicts({ task }: { task: Task }) {
  const { id, conflicts } = task;
  const mayChange = useMe().canChange(task);
  if (conflicts.length === 0) return null;
  const disabled = !isChangeable(task);
  return (
    <Callout tone="warning">
      <section className="conflicts stack" aria-label="Conflicts">
        {conflicts.map(({ taskId, title, files }) => (
          <div key={taskId} className="cluster">
            <p>
              Conflicts with {taskId ? <Link href={`/tasks/${taskId}`}>{title}</Link> : <strong>{title}</strong>} in{" "}
              <code>{files.join(", ")}</code>
            </p>
            {mayChange &&
              (taskId ? (
                <Action disabled={disabled} call={() => client.call("combineTasks", { body: { tasks: [id, taskId] } })}>
                  Combine
                </Action>
              ) : (
                <Action disabled={disabled} call={() => client.call("updateBranch", { params: { id } })}>
                  Update branch
                </Action>
              ))}
          </div>
        ))}
      </section>
    </Callout>
  );
}
