import { setTimeout as sleep } from "node:timers/promises";
import type { Octokit } from "@octokit/rest";
import { messageOf } from "../../core/failure.ts";
import { explainGitHubError, type RepoName, statusOf } from "../../core/github/client.ts";
import type { HeldJob } from "../jobs/held-job.ts";
import { saysTestsFailed, updateBody } from "./description.ts";

const RETRY_WAITS_MS = [500, 2000, 8000];

export interface PullRequest extends RepoName {
  head: string;
  base: string;
  title: string;
  body: string;
}

/** Opens the branch's pull request or updates it, and returns its address. */
export async function ensurePullRequest(job: HeldJob, octokit: Octokit, wanted: PullRequest): Promise<string> {
  for (let tries = 0; ; tries++) {
    try {
      await job.confirm();
      // Always look first: GitHub may have made it and then failed to say so.
      return (await update(job, octokit, wanted)) ?? (await create(job, octokit, wanted));
    } catch (error) {
      const failure = explainGitHubError(error, "open the pull request");
      const waitMs = RETRY_WAITS_MS[tries];
      const mayPass = failure.code === "github_unreachable" || /already exists/.test(messageOf(error));
      if (!mayPass || waitMs === undefined) throw failure;
      await sleep(waitMs, undefined, { signal: job.signal });
    }
  }
}

async function create(job: HeldJob, octokit: Octokit, wanted: PullRequest): Promise<string> {
  const draft = saysTestsFailed(wanted.body);
  try {
    return (await octokit.pulls.create({ ...wanted, draft })).data.html_url;
  } catch (error) {
    if (!draft || statusOf(error) !== 422 || !/draft/i.test(messageOf(error))) throw error;
    job.journal.notice(
      "warning",
      "This repository has no drafts, so the pull request is an ordinary one although its tests fail.",
    );
    return (await octokit.pulls.create({ ...wanted })).data.html_url;
  }
}

async function update(
  job: HeldJob,
  octokit: Octokit,
  { owner, repo, head, body: ours }: PullRequest,
): Promise<string | undefined> {
  const [open] = (await octokit.pulls.list({ owner, repo, head: `${owner}:${head}`, state: "open" })).data;
  if (!open) return undefined;

  // Only a change of verdict moves it in or out of draft, so that a person's own choice stands.
  const failing = saysTestsFailed(ours);
  if (failing !== saysTestsFailed(open.body ?? "") && failing !== open.draft) {
    const mutation = failing ? "convertPullRequestToDraft" : "markPullRequestReadyForReview";
    await octokit
      .graphql(`mutation ($id: ID!) { ${mutation}(input: { pullRequestId: $id }) { clientMutationId } }`, {
        id: open.node_id,
      })
      .catch((error: unknown) =>
        job.journal.notice("warning", `The pull request's draft state was not changed: ${messageOf(error)}`),
      );
  }
  const body = updateBody(open.body ?? "", ours);
  if (body === undefined)
    job.journal.notice("warning", "The pull request's description has no room for the new proof.");
  else if (body !== open.body) await octokit.pulls.update({ owner, repo, pull_number: open.number, body });
  return open.html_url;
}
