import { FileDiff } from "lucide-react";
import type { Task } from "../../../protocol/task.ts";
import { isAtRest } from "../../../protocol/task-rules.ts";
import { Empty } from "../../ui/Empty.tsx";
import type { Shown } from "../shown.ts";
import { LeftOut } from "./LeftOut.tsx";
import { Review } from "./Review.tsx";

export default function Changes({ task, shown }: { task: Task; shown: Shown }) {
  const { id, attempt, status, result } = shown;
  if (result?.commit) return <Review task={task} source={{ id, attempt, commit: result.commit }} result={result} />;
  return (
    <div className="panel-inset">
      <LeftOut id={id} paths={result?.leftOut} />
      {isAtRest(status) ? (
        <Empty icon={FileDiff} title="No files were changed." />
      ) : (
        <Empty icon={FileDiff} title="No changes yet">
          They appear here as the agent's work is saved.
        </Empty>
      )}
    </div>
  );
}
