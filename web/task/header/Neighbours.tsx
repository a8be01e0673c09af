import { ChevronDown, ChevronUp } from "lucide-react";
import { useLocation, useParams } from "wouter";
import { useNeighbours } from "../../api/next-task.ts";
import { useCommands } from "../../ui/commands.ts";
import { Tooltip } from "../../ui/Tooltip.tsx";

/** Steps through the tasks. A reviewer goes from one diff to the next. */
export function Neighbours({ id }: { id: string }) {
  const { next, previous } = useNeighbours(id);
  const [, navigate] = useLocation();
  const tab = useParams().tab === "changes" ? "/changes" : "";
  const steps = [
    { label: "Previous task", icon: ChevronUp, keys: "p", to: previous },
    { label: "Next task", icon: ChevronDown, keys: "n", to: next },
  ].map((step) => ({ ...step, run: () => navigate(`/tasks/${step.to}${tab}`) }));
  useCommands(
    "Task",
    steps.filter(({ to }) => to),
  );

  return (
    <div className="neighbours wide-only">
      {steps.map(({ label, icon: Icon, keys, to, run }) => (
        <Tooltip key={label} text={label} keys={keys}>
          <button type="button" className="button quiet icon" aria-label={label} disabled={!to} onClick={run}>
            <Icon />
          </button>
        </Tooltip>
      ))}
    </div>
  );
}
