import { z } from "zod";
import { reading, requireRole, writing } from "./access.ts";
import { followBranches } from "./branches.ts";
import { notFound, parse, type Routes, refusal } from "./http.ts";
import type { Pull, Repository } from "./records.ts";
import { numbered, recordEvent, type Scene, setState } from "./threads.ts";

const Merge = z.object({
  merge_method: z.enum(["merge", "squash", "rebase"]).default("merge"),
  commit_title: z.string().optional(),
  commit_message: z.string().optional(),
  sha: z.string().optional(),
});

const METHODS = {
  merge: ["allow_merge_commit", "Merge commits"],
  squash: ["allow_squash_merge", "Squash merges"],
  rebase: ["allow_rebase_merge", "Rebase merges"],
} as const;

const CLOSING_KEYWORD = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +#(\d+)/gi;

export const mergeRoutes: Routes = {
  "GET /repos/{owner}/{repo}/git/commits/{sha}": (call) => {
    const { git } = reading(call, "contents");
    const { sha = "" } = call.params;
    const line = /^[0-9a-f]{40}$/.test(sha) && git.git("rev-list", "--ignore-missing", "-1", "--format=%T %P", sha);
    if (!line) throw notFound();
    const [tree, ...parents] = line.split(/\s+/).slice(2);
    return { sha, tree: { sha: tree }, parents: parents.map((parent) => ({ sha: parent })) };
  },

  "PUT /repos/{owner}/{repo}/pulls/{number}/merge": (call) => {
    const scene = writing(call, "contents");
    const { hub, repo, user } = scene;
    requireRole(repo, scene.actor, "write");
    const pull = numbered(call, repo.pulls);
    const { merge_method, commit_title, commit_message, sha: expected = pull.head.sha } = parse(Merge, call.body);
    if (expected !== pull.head.sha) throw refusal(409, "Head branch was modified. Review and try the merge again.");
    if (pull.draft) throw refusal(405, "Pull Request is still a draft");
    const [setting, name] = METHODS[merge_method];
    if (!repo.info[setting]) throw refusal(405, `${name} are not allowed on this repository.`);
    const tree = pull.state === "open" && mergedTree(repo, pull);
    if (!tree) throw refusal(405, "Pull Request is not mergeable");

    const base = `refs/heads/${pull.base.ref}`;
    const usual = merge_method === "merge" ? mergeMessage(pull) : squashMessage(repo, pull);
    const message = `${commit_title ?? usual.title}\n\n${commit_message ?? usual.body}`.trim();
    // A rebase is played as a squash: the files are the same, and so is the straight history.
    const parents = merge_method === "merge" ? ["-p", base, "-p", pull.head.sha] : ["-p", base];
    const sha = repo.git.git("commit-tree", tree, ...parents, "-m", message);
    repo.git.git("update-ref", base, sha);

    Object.assign(pull, { merged: true, merged_at: hub.timestamp(), merged_by: user, merge_commit_sha: sha });
    recordEvent(scene, pull, "merged");
    setState(scene, pull, "closed");
    followBranches(hub, repo, user);
    if (pull.base.ref === repo.info.default_branch) closeIssuesNamedIn(scene, `${pull.body}\n${message}`);
    return { sha, merged: true, message: "Pull Request successfully merged" };
  },
};

export function checkMergeable(repo: Repository, pull: Pull): void {
  pull.mergeable = mergedTree(repo, pull) !== undefined;
  pull.mergeable_state = pull.mergeable ? "clean" : "dirty";
}

function mergedTree(repo: Repository, pull: Pull): string | undefined {
  try {
    return repo.git.git("merge-tree", "--write-tree", `refs/heads/${pull.base.ref}`, pull.head.sha);
  } catch (error) {
    const isConflict = (error as { status?: number }).status === 1;
    if (isConflict) return undefined;
    throw error;
  }
}

function mergeMessage({ number, head, title }: Pull) {
  return { title: `Merge pull request #${number} from ${head.label.replace(":", "/")}`, body: title };
}

/** GitHub's default keeps the commits' own messages, and so carries their trailers into the base. */
function squashMessage(repo: Repository, { number, head, base, title }: Pull) {
  const log = repo.git.git("log", "-z", "--reverse", "--no-merges", "--format=%B", `${base.ref}..${head.sha}`, "--");
  const messages = log.split("\0").filter(Boolean);
  if (messages.length > 1)
    return { title: `${title} (#${number})`, body: messages.map((text) => `* ${text}`).join("\n") };
  const [subject = title, ...rest] = messages.join("").split("\n");
  return { title: `${subject} (#${number})`, body: rest.join("\n").trim() };
}

function closeIssuesNamedIn(scene: Scene, text: string): void {
  const numbers = [...text.matchAll(CLOSING_KEYWORD)].map(([, number]) => Number(number));
  for (const issue of scene.repo.issues) if (numbers.includes(issue.number)) setState(scene, issue, "closed");
}
