import type { Task } from "../../../protocol/task.ts";
import { client } from "../../api/client.ts";
import { isChangeable } from "../../api/tasks.ts";
import { useMe } from "../../app/session.ts";
import { Action } from "../../ui/Action.tsx";
import { useTranscript } from "./context.ts";

/** A sandbox keeps the network policy that it started with, so only a new run can reach the host. */
export function AllowHost({ host }: { host: string }) {
  const { task } = useTranscript();
  const { isAdmin } = useMe();
  if (!isAdmin) return null;

  async function allowAndRetry(): Promise<Task> {
    await client.call("allowHost", { query: { repo: task.repo }, body: { host } });
    return client.call("retryTask", { params: { id: task.id } });
  }

  return (
    <div className="cluster allow-host">
      <Action disabled={!isChangeable(task)} call={allowAndRetry}>
        Allow and retry
      </Action>
    </div>
  );
}
