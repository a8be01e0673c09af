import type { Row } from "../../core/database/client.ts";
import { Failure } from "../../core/failure.ts";
import type { Repository } from "../git/repositories.ts";
import type { HeldJob } from "../jobs/held-job.ts";
import { AGENT_BRANCH_PREFIX } from "../prepare/commits.ts";

const MAX_TRIES = 5;
const SLUG_WORDS = 6;

export function branchFor({ id, title }: Row.Task): string {
  const words =
    title
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .toLowerCase()
      .match(/[a-z\d]+/g) ?? [];
  const slug = words.slice(0, SLUG_WORDS).join("-").slice(0, 40).replace(/-$/, "");
  return `${AGENT_BRANCH_PREFIX}${slug && `${slug}-`}${id.slice(0, 8)}`;
}

/**
 * Gets a commit's changes onto a branch, which only ever moves forward. Doing it twice changes nothing.
 * Returns whether they had to be replayed on commits that someone pushed in the meantime.
 */
export async function pushForward(
  job: HeldJob,
  { mirror, remote }: Repository,
  commit: string,
  branch: string,
): Promise<boolean> {
  const ref = `refs/heads/${branch}`;
  // A first push expects no branch. If there is one after all, the push says so and the next try looks.
  let head: string | undefined;
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    if (tries || job.run.task.branch) head = (await remote.list([ref], job.signal)).commits.get(ref);
    let next = commit;
    if (head) {
      await remote.fetch([head], job.signal);
      const shared = await mirror.mergeBase(head, commit);
      if (shared === commit) return false;
      if (shared !== head) next = await replay(mirror, commit, head, branch);
      if (next === head) return true;
    }
    await job.confirm();
    if (await remote.push(next, branch, head, job.signal)) return next !== commit;
  }
  throw new Failure("branch_busy", `The branch ${branch} kept moving while Drydock pushed to it. Retry.`);
}

async function replay(mirror: Repository["mirror"], commit: string, head: string, branch: string): Promise<string> {
  const tree = await mirror.mergeTree(head, commit);
  if (!tree) {
    throw new Failure(
      "branch_conflict",
      `Someone pushed to ${branch} while the agent worked, and the changes conflict. Nothing was overwritten. Download the diff, or retry to redo the request on the branch as it is now.`,
    );
  }
  if (tree === (await mirror.resolve(head, "tree"))) return head;
  return mirror.commitTree(tree, [head], await mirror.git(["log", "-1", "--format=%B", commit]));
}
