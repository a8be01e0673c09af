// What follows when a branch moves.
import { found } from "./http.ts";
import type { Hub } from "./hub.ts";
import type { Pull, PullEnd, Repository, User } from "./records.ts";
import { announce, type Scene, setState } from "./threads.ts";

const NO_COMMIT = "0".repeat(40);

/** Finds the branches that have moved since the last look, and acts as GitHub does after `user` pushed them. */
export function followBranches(hub: Hub, repo: Repository, user: User): void {
  const earlier = repo.tips;
  repo.tips = repo.git.branches();
  for (const branch of new Set([...earlier.keys(), ...repo.tips.keys()])) {
    const [before = NO_COMMIT, after = NO_COMMIT] = [earlier.get(branch), repo.tips.get(branch)];
    if (before === after) continue;
    announcePush({ hub, repo, user }, branch, before, after);

    const isHere = (end: PullEnd) => end.repo === repo.info && end.ref === branch;
    for (const target of repo.parent ? [repo, repo.parent] : [repo]) {
      for (const pull of target.pulls.filter(({ state }) => state === "open")) {
        if (!isHere(pull.head) && !isHere(pull.base)) continue;
        Object.assign(pull, { mergeable: null, mergeable_state: "unknown" });
        if (after === NO_COMMIT) setState({ hub, repo: target, user }, pull, "closed");
        else if (isHere(pull.head)) moveHead({ hub, repo: target, user }, pull, after);
      }
    }
  }
}

/** Brings a fork's commits into the repository that its pull request is for. */
export function fetchHead(hub: Hub, repo: Repository, head: PullEnd): void {
  if (head.repo === repo.info) return;
  repo.git.git("fetch", found(hub.repository(head.repo.full_name)).git.path, `refs/heads/${head.ref}`);
}

/** `base.sha` catches up only here, not when the base moves. */
function moveHead(scene: Scene, pull: Pull, after: string): void {
  const { hub, repo } = scene;
  const before = pull.head.sha;
  pull.head.sha = after;
  pull.base.sha = repo.tips.get(pull.base.ref) ?? pull.base.sha;
  fetchHead(hub, repo, pull.head);
  repo.git.git("update-ref", `refs/pull/${pull.number}/head`, after);
  announce(scene, pull, "synchronize", { before, after });
}

function announcePush(scene: Scene, branch: string, before: string, after: string): void {
  const { git } = scene.repo.git;
  const [created, deleted] = [before === NO_COMMIT, after === NO_COMMIT];
  const commits = deleted ? [] : [{ id: after, message: git("log", "-1", "--format=%B", after) }];
  scene.hub.webhooks.send(scene, "push", {
    ref: `refs/heads/${branch}`,
    before,
    after,
    created,
    deleted,
    forced: !created && !deleted && git("rev-list", "--count", `${after}..${before}`) !== "0",
    commits,
    head_commit: commits[0] ?? null,
    pusher: { name: scene.user.login, email: null },
  });
}
