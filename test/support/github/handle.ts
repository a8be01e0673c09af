import type { Changes, CommitOptions } from "../git.ts";
import { install } from "./apps.ts";
import { followBranches } from "./branches.ts";
import { type Check, reportCheck } from "./checks.ts";
import type { Hub } from "./hub.ts";
import { person } from "./people.ts";
import { reactionsTo } from "./reactions.ts";
import type { Node, Repository, Role } from "./records.ts";

/** A test's hold on a repository: its git side, its records as they are now, and the people around it. */
export function repositoryHandle(hub: Hub, repo: Repository) {
  const { info, issues, pulls, comments, reviews, reviewComments } = repo;

  /** Whatever moves a branch behind the API's back counts as a push. */
  function asPush<Result>(result: Result, login = "maintainer"): Result {
    followBranches(hub, repo, hub.user(login));
    return result;
  }

  async function report(ref: string, check: Check) {
    const run = reportCheck(hub, repo, ref, check);
    await hub.webhooks.delivered();
    return run;
  }

  return {
    ...repo.git,
    git: (...args: string[]) => asPush(repo.git.git(...args)),
    commit: (changes: Changes, options?: CommitOptions) => asPush(repo.git.commit(changes, options), options?.author),

    fullName: info.full_name,
    cloneUrl: info.clone_url,
    issues,
    pulls,
    comments,
    reviews,
    reviewComments,
    checks: repo.checks,
    statuses: repo.statuses,
    commentsOn: ({ number }: { number: number }) =>
      comments.filter(({ issue_url }) => issue_url.endsWith(`/${number}`)),
    reactionsTo: (subject: Node) => reactionsTo(repo, subject).map(({ content }) => content),

    as: (login: string) => person(hub, repo, login),
    setRole(login: string, role: Role, association = role === "none" ? "NONE" : "COLLABORATOR"): void {
      repo.members.set(hub.user(login).login, { role, association });
    },

    startCheck: (ref: string, name?: string) => report(ref, { name, conclusion: null }),
    finishCheck: report,

    /** Installs the app that was made last. */
    async installApp() {
      const app = hub.apps.at(-1);
      if (!app) throw new Error("There is no app yet. Post a manifest first.");
      const { id } = install(hub, app, repo);
      await hub.webhooks.delivered();
      return { id };
    },
  };
}
