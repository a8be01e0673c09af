import { z } from "zod";
import type { Core } from "../../../core/core.ts";
import type { Row } from "../../../core/database/client.ts";
import { type GitHubClient, splitName } from "../../../core/github/client.ts";
import { every, type Stoppable } from "../../../core/periodic.ts";
import { adoptAppRepositories, webhookSecrets } from "./repositories.ts";
import {
  Comment,
  hear,
  hearOfPulls,
  Issue,
  LineComment,
  type Mention,
  Person,
  type Post,
  Review,
  type Trigger,
} from "./signals.ts";

const TICK_MS = 250;
/** With webhooks, polling only catches up on those that went missing. */
const CATCH_UP_MS = 300_000;
/** Spreads the requests of many repositories, to stay within GitHub's 900 a minute. */
const MS_PER_REPOSITORY = 500;
/** GitHub's clock and this one may differ, and its times are whole seconds. */
const SKEW_MS = 2000;

const PolledIssue = Issue.extend({ draft: z.boolean().default(false) });
const PolledComment = Comment.extend({ issue_url: z.string() });
const PolledLineComment = LineComment.extend({ pull_request_url: z.string() });
const IssueEvent = z.object({
  event: z.string(),
  actor: Person,
  created_at: z.string(),
  label: z.object({ name: z.string() }).nullish(),
});

export function startPolling(core: Core): Stoppable {
  const { config, db, github, log } = core;
  let nextAt = 0;
  return every(TICK_MS, log, async () => {
    if (Date.now() < nextAt) return;
    nextAt = Date.now() + config.githubPollSeconds * 1000;
    if (!(await github.isConnected())) return;
    const warn = (what: string) => (error: unknown) => log.warn({ reason: String(error) }, `could not poll ${what}`);

    let isCaughtUp = true;
    await adoptAppRepositories(core).catch(warn("the App's repositories"));
    const repositories = await db.repository.findMany({ where: { kind: "github" } });
    for (const repository of repositories) {
      await hearOfPulls(core, repository.id, {});
      await pollRepository(core, repository).catch((error: unknown) => {
        isCaughtUp = false;
        warn(repository.name)(error);
      });
    }
    const intervalMs =
      isCaughtUp && (await webhookSecrets(core)).length ? CATCH_UP_MS : config.githubPollSeconds * 1000;
    nextAt = Date.now() + Math.max(intervalMs, (repositories.length - 1) * MS_PER_REPOSITORY);
  });
}

/** Hears all that changed since the last look. While nothing does, its requests are the same, and cost no quota. */
async function pollRepository(core: Core, repository: Row.Repository): Promise<void> {
  if (!repository.watchedSince) return;
  const watchedSince = Math.floor((repository.watchedSince.getTime() - SKEW_MS) / 1000) * 1000;
  const since = new Date(Math.max(watchedSince, repository.polledUpTo?.getTime() ?? 0))
    .toISOString()
    .replace(".000", "");
  const client = await core.github.client(repository.name, "converse");
  const changed = { ...splitName(repository.name), since, sort: "updated", direction: "asc", per_page: 100 } as const;

  // Threads are listed first. Whatever happens during the later requests is then past the mark that they set.
  const issues = z
    .array(PolledIssue)
    .parse(await client.paginate(client.issues.listForRepo, { ...changed, state: "all" }));
  const comments = z.array(PolledComment).parse(await client.paginate(client.issues.listCommentsForRepo, changed));
  const lineComments = z
    .array(PolledLineComment)
    .parse(await client.paginate(client.pulls.listReviewCommentsForRepo, changed));

  const found: Found[] = [];
  for (const issue of issues) found.push(...(await triggersOn(client, repository, issue, core.config.label)));
  for (const comment of comments)
    found.push(posted(numberIn(comment.issue_url), { kind: "comment", comment }, comment));
  for (const comment of lineComments)
    found.push(posted(numberIn(comment.pull_request_url), { kind: "line_comment", comment }, comment));

  // What is older than the watch was never a request to this Drydock, however it is edited.
  const fresh = found.filter(({ createdAt }) => Date.parse(createdAt) >= watchedSince);
  for (const { createdAt: _, ...mention } of fresh.sort((a, b) => a.at.localeCompare(b.at))) {
    await hear(core, { type: "mention", repositoryId: repository.id, ...mention });
  }
  for (const { number } of issues.filter((issue) => issue.pull_request))
    await hearOfPulls(core, repository.id, { pullNumber: number });
  const polledUpTo = issues.at(-1)?.updated_at;
  if (polledUpTo && polledUpTo !== since)
    await core.db.repository.update({ where: { id: repository.id }, data: { polledUpTo } });
}

type Found = Pick<Mention, "thread" | "trigger" | "by" | "at"> & { createdAt: string };

/** Lists do not say who edited a post. Only its author and people with write access can, so the author stands for it. */
function posted(thread: number, trigger: Trigger, post: Post, at = post.updated_at ?? ""): Found {
  return { thread, trigger, by: post.user, at, createdAt: post.created_at ?? at };
}

async function triggersOn(
  client: GitHubClient,
  repository: Row.Repository,
  issue: z.infer<typeof PolledIssue>,
  label: string,
): Promise<Found[]> {
  const { number, pull_request: isPull, state } = issue;
  const where = { ...splitName(repository.name), per_page: 100 };
  const found = [];
  if (!isPull) found.push(posted(number, { kind: "issue", issue }, issue, issue.created_at));
  if (isPull && repository.reviewPulls && state === "open" && !issue.draft)
    found.push(posted(number, { kind: "new_pull" }, issue));

  const isOurLabel = (name = ""): boolean => name.toLowerCase() === label.toLowerCase();
  if (issue.labels.some(({ name }) => isOurLabel(name))) {
    const events = z
      .array(IssueEvent)
      .parse(await client.paginate(client.issues.listEvents, { ...where, issue_number: number }));
    const added = events.findLast((event) => event.event === "labeled" && isOurLabel(event.label?.name));
    if (added)
      found.push({
        thread: number,
        trigger: { kind: "label" } as const,
        by: added.actor,
        at: added.created_at,
        createdAt: added.created_at,
      });
  }
  if (isPull) {
    for (const review of z
      .array(Review)
      .parse(await client.paginate(client.pulls.listReviews, { ...where, pull_number: number }))) {
      if (review.submitted_at) found.push(posted(number, { kind: "review", review }, review, review.submitted_at));
    }
  }
  return found;
}

function numberIn(url: string): number {
  return Number(url.slice(url.lastIndexOf("/") + 1));
}
