import { HELD_FOR_REVIEW } from "../../../protocol/holds.ts";
import type { Task } from "../../../protocol/task.ts";
import { client } from "../../api/client.ts";
import { Action } from "../../ui/Action.tsx";

export function isHeldForReview({ waitingFor }: Task): boolean {
  return waitingFor?.message === HELD_FOR_REVIEW;
}

/** Publishes the result that is on the page, and no newer one. */
export function Publish({ task: { id, repo, result } }: { task: Task }) {
  const opensPull = /^[\w.-]+\/[\w.-]+$/.test(repo) && !result?.pullRequestUrl;
  const query = { commit: result?.commit ?? undefined };
  return (
    <Action primary call={() => client.call("publishTask", { params: { id }, query })}>
      {opensPull ? "Open pull request" : "Publish"}
    </Action>
  );
}
