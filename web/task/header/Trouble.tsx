import { WandSparkles } from "lucide-react";
import { Link } from "wouter";
import type { Task } from "../../../protocol/task.ts";
import { client } from "../../api/client.ts";
import { environmentPath } from "../../api/repositories.ts";
import { isCheck } from "../../api/tasks.ts";
import { useMe } from "../../app/session.ts";
import { Action } from "../../ui/Action.tsx";
import { Callout } from "../../ui/Callout.tsx";
import { LongText } from "./LongText.tsx";

const ENVIRONMENT_FAULTS = ["setup_failed", "refresh_failed", "start_failed", "bad_settings"];

/** Why a task or an environment check failed, and the ways to mend an environment. */
export function Trouble({ task }: { task: Task }) {
  const { id, repo, error, errorCode } = task;
  const { isAdmin, canChange } = useMe();
  const cause = error ?? faultOfCheck(task);
  if (!cause) return null;
  return (
    <Callout tone="danger">
      <LongText>{cause}</LongText>
      {isAdmin && errorCode === "submodule_unapproved" && (
        <div>
          <Link className="button" href={environmentPath(repo)}>
            Decide on submodules
          </Link>
        </div>
      )}
      {canChange(task) && (isCheck(task) || ENVIRONMENT_FAULTS.includes(errorCode ?? "")) && (
        <div className="cluster">
          <Action call={() => client.call("proposeSettings", { params: { id } })}>
            <WandSparkles />
            Have the agent propose settings
          </Action>
          {isAdmin && (
            <Link className="button" href={environmentPath(repo)}>
              Edit the environment
            </Link>
          )}
        </div>
      )}
    </Callout>
  );
}

function faultOfCheck(task: Task): string | undefined {
  const proof = isCheck(task) && task.status === "completed" ? task.result?.proof : undefined;
  return proof?.verdict === "passed" ? undefined : proof?.summary;
}
