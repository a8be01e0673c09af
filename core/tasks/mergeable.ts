// How a task's pull request stands on GitHub, and whether it is what the reviewer has in front of them.
import { setTimeout as sleep } from "node:timers/promises";
import { isAtRest } from "../../protocol/task-rules.ts";
import type { Core } from "../core.ts";
import { Failure } from "../failure.ts";
import { splitName } from "../github/client.ts";
import { statusOf } from "../github/errors.ts";
import { noSuchTask } from "./change.ts";

/** GitHub works out whether a pull request can be merged in the background, once someone has asked. */
const WAITS_MS = [200, 800, 2000];

/** With `unstable`, only checks that are not required have failed. */
const RULES_MET = ["clean", "unstable", "has_hooks"];

export const UNSEEN_COMMITS = "The branch has commits that this page does not show. Read and merge it on GitHub.";

export type Look = Awaited<ReturnType<typeof lookAt>>;

export async function lookAt({ db, github }: Core, id: string) {
  const task = await db.task.findUnique({
    where: { id },
    include: { repository: true, result: { include: { attempt: { include: { run: true } } } } },
  });
  if (!task) throw noSuchTask(id);
  if (task.pullNumber === null) throw new Failure("not_found", "The task has no pull request.");
  const repo = { ...splitName(task.repository.name) };
  const client = await github.client(task.repository.name, "publish");
  const address = { ...repo, pull_number: task.pullNumber };
  let { data: pull } = await client.pulls.get(address);
  for (const waitMs of WAITS_MS) {
    if (pull.state !== "open" || pull.mergeable !== null) break;
    await sleep(waitMs);
    ({ data: pull } = await client.pulls.get(address));
  }
  return { client, repo, task, pull };
}

export async function obstacleToMerging(look: Look): Promise<string | null> {
  const { task, pull } = look;
  if (pull.state !== "open") return `The pull request is ${pull.merged ? "merged" : "closed"}.`;
  if (!isAtRest(task.status)) return `The task is still ${task.status}. Wait for it, or stop it first.`;
  if (!task.result?.pushed) return "The task has newer work that is not published. Publish it first.";
  if (pull.base.ref !== task.result.attempt.run.targetBranch)
    return `The pull request now goes to ${pull.base.ref}, so its diff is not this one. Read and merge it on GitHub.`;
  if (!(await headIsResult(look))) return UNSEEN_COMMITS;
  if (pull.draft) return "The pull request is a draft. Mark it ready first.";
  if (pull.mergeable === null) return "GitHub is still working out whether it can be merged. Try again in a moment.";
  if (!pull.mergeable) return `It conflicts with ${pull.base.ref}. Update the branch first.`;
  // An admin's token may be let past the branch's rules, and whoever clicks here need not be that admin.
  if (pull.mergeable_state === "behind") return `The rules of ${pull.base.ref} want the branch to be up to date first.`;
  return RULES_MET.includes(pull.mergeable_state)
    ? null
    : `The rules of ${pull.base.ref} still want a review or a check.`;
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
