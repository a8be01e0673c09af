import { setTimeout as sleep } from "node:timers/promises";
import { MINUTE_MS } from "../../core/deadline.ts";
import { messageOf } from "../../core/failure.ts";
import type { GitHubClient, RepoName } from "../../core/github/client.ts";
import { setDraft } from "../../core/github/drafts.ts";
import { explainGitHubError, RateLimited, statusOf } from "../../core/github/errors.ts";
import type { HeldJob } from "../jobs/held-job.ts";
import { saysTestsFailed, updateBody } from "./description.ts";

const RETRY_WAITS_MS = [500, 2000, 8000];
const MIN_RATE_LIMIT_WAIT_MS = 500;
const MAX_RATE_LIMIT_WAIT_MS = 180 * MINUTE_MS;

export interface PullRequest extends RepoName {
  head: string;
  base: string;
  title: string;
  body: string;
}

interface Opened {
  number: number;
  html_url: string;
}

/** Makes calls to GitHub again while they fail in a way that may pass. They must be safe to repeat. */
export async function patiently<Value>(job: HeldJob, action: string, calls: () => Promise<Value>): Promise<Value> {
  const retryWaits = [...RETRY_WAITS_MS];
  const giveUpAt = Date.now() + MAX_RATE_LIMIT_WAIT_MS;
  for (;;) {
    try {
      await job.confirm();
      return await calls();
    } catch (error) {
      const failure = explainGitHubError(error, action);
      // Many publishers share one limit, so a job can meet it any number of times through no fault of its own.
      const isLimited = failure instanceof RateLimited;
      const mayPass = failure.code === "github_unreachable" || /already exists/.test(messageOf(error));
      const waitMs = isLimited ? Math.max(failure.waitMs, MIN_RATE_LIMIT_WAIT_MS) : mayPass && retryWaits.shift();
      if (!waitMs || Date.now() + waitMs > giveUpAt) throw failure;
      if (isLimited) job.journal.step("Waiting for GitHub's rate limit");
      await sleep(waitMs, undefined, { signal: job.signal });
    }
  }
}

/** Opens the branch's pull request, or updates it. It always looks first: GitHub may have made it and failed to say so. */
export async function ensurePullRequest(
  job: HeldJob,
  client: GitHubClient,
  wanted: PullRequest,
): Promise<Opened | undefined> {
  // A task has one pull request, even if that has just been closed.
  return (
    (await update(job, client, wanted)) ?? (job.run.task.pullNumber === null ? create(job, client, wanted) : undefined)
  );
}

async function create(job: HeldJob, client: GitHubClient, wanted: PullRequest): Promise<Opened> {
  const draft = saysTestsFailed(wanted.body);
  try {
    return (await client.pulls.create({ ...wanted, draft })).data;
  } catch (error) {
    if (!draft || statusOf(error) !== 422 || !/draft/i.test(messageOf(error))) throw error;
    job.journal.notice(
      "warning",
      "This repository has no drafts, so the pull request is an ordinary one although its tests fail.",
    );
    return (await client.pulls.create({ ...wanted })).data;
  }
}

async function update(
  job: HeldJob,
  client: GitHubClient,
  { owner, repo, head, body: ours }: PullRequest,
): Promise<Opened | undefined> {
  const [open] = (await client.pulls.list({ owner, repo, head: `${owner}:${head}`, state: "open" })).data;
  if (!open) return undefined;

  // Only a change of verdict moves it in or out of draft, so that a person's own choice stands.
  const failing = saysTestsFailed(ours);
  if (failing !== saysTestsFailed(open.body ?? "") && failing !== open.draft) {
    await setDraft(client, open.node_id, failing).catch((error: unknown) =>
      job.journal.notice("warning", `The pull request's draft state was not changed: ${messageOf(error)}`),
    );
  }
  const body = updateBody(open.body ?? "", ours);
  if (body === undefined)
    job.journal.notice("warning", "The pull request's description has no room for the new proof.");
  else if (body !== open.body) await client.pulls.update({ owner, repo, pull_number: open.number, body });
  return open;
}
