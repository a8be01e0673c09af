// What a reviewer does to a task's pull request. They wait for GitHub's answer, so none of it goes through the outbox.
import type { MergeMethod, PullRequest } from "../../protocol/review.ts";
import { isAtRest } from "../../protocol/task.ts";
import type { Core } from "../core.ts";
import { Failure, messageOf } from "../failure.ts";
import { type GitHubClient, splitName } from "../github/client.ts";
import { setDraft } from "../github/drafts.ts";
import { explainGitHubError, statusOf } from "../github/errors.ts";
import type { Actor } from "../people/actor.ts";
import { changeTask, noSuchTask } from "./change.ts";
import { resultMoved } from "./files.ts";
import { changeAs } from "./operations.ts";
import { recordPullState } from "./pull-state.ts";

const UNSEEN_COMMITS = "The branch has commits that this page does not show. Read and merge it on GitHub.";

type Look = Awaited<ReturnType<typeof lookAt>>;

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

async function obstacleToMerging(look: Look): Promise<string | null> {
  const { task, pull } = look;
  if (pull.state !== "open") return `The pull request is ${pull.merged ? "merged" : "closed"}.`;
  if (!isAtRest(task.status)) return `The task is still ${task.status}. Wait for it, or stop it first.`;
  if (!task.result?.pushed) return "The task has newer work that is not published. Publish it first.";
  if (pull.base.ref !== task.result.attempt.run.targetBranch)
    return `The pull request now goes to ${pull.base.ref}, so its diff is not this one. Read and merge it on GitHub.`;
  if (!(await headIsResult(look))) return UNSEEN_COMMITS;
  if (pull.draft) return "The pull request is a draft. Mark it ready first.";
  return pull.mergeable === false ? `It conflicts with ${pull.base.ref}. Update the branch first.` : null;
}

/** Drydock's own commit on top, which holds or frees CI, changes no file. One that joins a person's push does. */
async function headIsResult({ client, repo, task, pull }: Look): Promise<boolean> {
  const commit = task.result?.commit;
  if (pull.head.sha === commit) return true;
  if (!commit || pull.head.sha !== task.pushedHead) return false;
  const treeOf = (commit_sha: string): Promise<string | undefined> =>
    client.git.getCommit({ ...repo, commit_sha }).then(
      ({ data }) => data.tree.sha,
      (error: unknown) => (statusOf(error) === 404 ? undefined : Promise.reject(error)),
    );
  const [seen, head] = await Promise.all([treeOf(commit), treeOf(pull.head.sha)]);
  return seen !== undefined && seen === head;
}

function withPull<Value>(core: Core, id: string, action: string, work: (look: Look) => Promise<Value>): Promise<Value> {
  return lookAt(core, id)
    .then(work)
    .catch((error: unknown) => Promise.reject(explainGitHubError(error, action)));
}

async function lookAt({ db, github }: Core, id: string) {
  const task = await db.task.findUnique({
    where: { id },
    include: { repository: true, result: { include: { attempt: { include: { run: true } } } } },
  });
  if (!task) throw noSuchTask(id);
  if (task.pullNumber === null) throw new Failure("not_found", "The task has no pull request.");
  const repo = { ...splitName(task.repository.name) };
  const client: GitHubClient = await github.client(task.repository.name, "publish");
  const { data: pull } = await client.pulls.get({ ...repo, pull_number: task.pullNumber });
  return { client, repo, task, pull };
}
