import { SquareTerminal } from "lucide-react";
import { useState } from "react";
import type { Task } from "../../protocol/task.ts";
import { Empty } from "../ui/Empty.tsx";
import { lazily } from "../ui/lazily.tsx";

const Console = lazily(() => import("./Console.tsx"));

/** A shell in a sandbox of its own, which lasts as long as this stays mounted. */
export function TaskTerminal({ task, attempt }: { task: Task; attempt?: number }) {
  const [opening, setOpening] = useState<{ number: number; attempt: number | undefined }>();
  const open = () => setOpening({ number: (opening?.number ?? 0) + 1, attempt });

  if (opening) {
    const onClose = () => setOpening(undefined);
    return (
      <Console key={opening.number} taskId={task.id} attempt={opening.attempt} onReopen={open} onClose={onClose} />
    );
  }
  return (
    <Empty icon={SquareTerminal} title="Try the task's files yourself">
      <p>
        You get a shell in a new sandbox, with the network that the agent had. Nothing that you change there is kept,
        and the agent does not see it.
      </p>
      <button type="button" className="button primary" onClick={open}>
        Open a terminal
      </button>
    </Empty>
  );
}
