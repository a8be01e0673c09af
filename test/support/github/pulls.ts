import { z } from "zod";
import { reading, requireRole, writing } from "./access.ts";
import { type Call, checkLengths, created, found, invalid, parse, type Routes, refusal } from "./http.ts";
import type { Hub } from "./hub.ts";
import type { Pull, PullEnd, Repository } from "./records.ts";

const NewPull = z.object({
  title: z.string(),
  body: z.string().nullish(),
  head: z.string(),
  base: z.string(),
  draft: z.boolean().default(false),
});

// There is no `draft` here: GitHub ignores it, and only GraphQL changes it.
const PullChanges = z.object({
  title: z.string().optional(),
  body: z.string().nullish(),
  state: z.enum(["open", "closed"]).optional(),
});

export const DRAFTS_UNSUPPORTED = "Draft pull requests are not supported in this repository.";

export const pullRoutes: Routes = {
  "GET /repos/{owner}/{repo}/pulls": (call) => {
    const { state = "open", head, base } = Object.fromEntries(call.url.searchParams);
    return reading(call, "pull_requests")
      .pulls.filter((pull) => state === "all" || pull.state === state)
      .filter((pull) => !base || pull.base.ref === base)
      .filter((pull) => !head?.includes(":") || sameLabel(pull.head.label, head))
      .reverse();
  },

  "GET /repos/{owner}/{repo}/pulls/{number}": (call) => pullOf(call, reading(call, "pull_requests")),

  "POST /repos/{owner}/{repo}/pulls": (call) => {
    const { repo, user } = writing(call, "pull_requests");
    const { title, body, draft, ...ends } = parse(NewPull, call.body);
    if (!title.trim()) throw invalid("Issue", { field: "title", code: "missing_field" });
    checkLengths("Issue", { title, body });
    const base = endAt(repo, "base", ends.base);
    const head = endAt(repo, "head", ends.head.replace(/^.*:/, ""));
    checkEnds(repo, head, base);
    if (draft && !repo.allowsDrafts) throw refusal(422, DRAFTS_UNSUPPORTED);
    const number = repo.issues.length + repo.pulls.length + 1;
    const pull: Pull = {
      ...call.hub.authored("PR", repo, user),
      ...{ number, title, body: body || null, draft, head, base, state: "open", labels: [], comments: 0 },
      ...{ closed_at: null, merged: false, merged_at: null, merged_by: null, merge_commit_sha: null },
      ...{ mergeable: null, mergeable_state: "unknown" },
      url: `${repo.info.url}/pulls/${number}`,
      issue_url: `${repo.info.url}/issues/${number}`,
      html_url: `${repo.info.html_url}/pull/${number}`,
    };
    repo.pulls.push(pull);
    return created(pull);
  },

  "PATCH /repos/{owner}/{repo}/pulls/{number}": (call) => {
    const { repo, actor } = writing(call, "pull_requests");
    const pull = pullOf(call, repo);
    if (pull.user !== actor.user) requireRole(repo, actor, "write");
    const changes = parse(PullChanges, call.body);
    checkLengths("Issue", changes);
    return Object.assign(pull, changes, { updated_at: call.hub.timestamp() });
  },
};

export function followBranches(_hub: Hub, repo: Repository): void {
  const tips = repo.git.branches();
  for (const { head } of repo.pulls.filter((pull) => pull.state === "open")) head.sha = tips.get(head.ref) ?? head.sha;
}

export function pullOf(call: Call, repo: Repository): Pull {
  return found(repo.pulls.find((pull) => pull.number === Number(call.params.number)));
}

function sameLabel(a: string, b: string): boolean {
  const normal = (label: string) => label.replace(/^[^:]*/, (owner) => owner.toLowerCase());
  return normal(a) === normal(b);
}

function endAt(repo: Repository, field: "head" | "base", ref: string): PullEnd {
  const sha = repo.git.branches().get(ref);
  if (!sha) throw invalid("PullRequest", { field, code: "invalid" });
  return { label: `${repo.info.owner.login}:${ref}`, ref, sha, user: repo.info.owner, repo: repo.info };
}

function checkEnds(repo: Repository, head: PullEnd, base: PullEnd): void {
  if (
    repo.pulls.some((pull) => pull.state === "open" && pull.head.label === head.label && pull.base.ref === base.ref)
  ) {
    throw invalid("PullRequest", { message: `A pull request already exists for ${head.label}.` });
  }
  if (repo.git.git("rev-list", "--count", `${base.sha}..${head.sha}`) === "0") {
    throw invalid("PullRequest", { message: `No commits between ${base.ref} and ${head.ref}` });
  }
}
