// What a reviewer does to a task's pull request. They wait for GitHub's answer, so none of it goes through the outbox.
import type { MergeMethod, PullRequest } from "../../protocol/review.ts";
import type { Core } from "../core.ts";
import { Failure, messageOf } from "../failure.ts";
import { setDraft } from "../github/drafts.ts";
import { explainGitHubError, statusOf } from "../github/errors.ts";
import type { Actor } from "../people/actor.ts";
import { changeTask } from "./change.ts";
import { resultMoved } from "./files.ts";
import { type Look, lookAt, obstacleToMerging, UNSEEN_COMMITS } from "./mergeable.ts";
import { changeAs } from "./operations.ts";
import { recordPullState } from "./pull-state.ts";

export function getPullRequest(core: Core, taskId: string): Promise<PullRequest> {
  return withPull(core, taskId, "read the pull request", async (look) => {
    const { client, repo, pull } = look;
    const [{ data: settings }, obstacle] = await Promise.all([client.repos.get(repo), obstacleToMerging(look)]);
    const allowed = [
      ["squash", settings.allow_squash_merge],
      ["merge", settings.allow_merge_commit],
      ["rebase", settings.allow_rebase_merge],
    ] as const;
    return {
      number: pull.number,
      state: pull.merged ? "merged" : pull.state,
      draft: pull.draft ?? false,
      base: pull.base.ref,
      // GitHub leaves these out for a token that may not see them.
      methods: allowed.filter(([, isAllowed]) => isAllowed !== false).map(([method]) => method),
      obstacle,
    };
  });
}

export async function markReady(core: Core, actor: Actor, taskId: string): Promise<void> {
  await changeAs(core, actor, taskId, async () => {});
  await withPull(core, taskId, "mark the pull request ready", async ({ client, pull }) => {
    if (!pull.draft) return;
    await setDraft(client, pull.node_id, false);
    await changeTask(core, taskId, async (change) => change.notice(`${actor.login} marked the pull request ready.`));
  });
}

/** Merges the pull request if `commit` is the task's result, and the branch holds that and nothing else. */
export async function mergePullRequest(
  core: Core,
  actor: Actor,
  taskId: string,
  { commit, method }: { commit: string; method: MergeMethod },
): Promise<void> {
  await changeAs(core, actor, taskId, async () => {});
  await withPull(core, taskId, "merge the pull request", async (look) => {
    const { client, repo, task, pull } = look;
    if (task.result?.commit !== commit) throw resultMoved();
    if (!pull.merged) {
      const obstacle = await obstacleToMerging(look);
      if (obstacle) throw new Failure("conflict", obstacle);
      // With `sha`, GitHub itself refuses if anything has been pushed since the look.
      await client.pulls
        .merge({ ...repo, pull_number: pull.number, sha: pull.head.sha, merge_method: method })
        .catch((error: unknown) => Promise.reject(explainRefusal(error)));
    }
    await changeTask(core, taskId, (change) => recordPullState(change, "merged"));
  });
}

function explainRefusal(error: unknown): unknown {
  if (statusOf(error) === 409) return new Failure("conflict", UNSEEN_COMMITS);
  if (statusOf(error) !== 405) return error;
  return new Failure("conflict", `GitHub would not merge it: ${messageOf(error).replace(/\.? - https:\S+$/, "")}.`);
}

function withPull<Value>(core: Core, id: string, action: string, work: (look: Look) => Promise<Value>): Promise<Value> {
  return lookAt(core, id)
    .then(work)
    .catch((error: unknown) => Promise.reject(explainGitHubError(error, action)));
}
