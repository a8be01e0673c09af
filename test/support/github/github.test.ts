import { Octokit } from "@octokit/rest";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { createRepo, GIT_ENV } from "../git.ts";
import { type GitHubOptions, startGitHub } from "./index.ts";

const WIDGETS = { owner: "acme", repo: "widgets" };
const LINES = Array.from({ length: 20 }, (_, index) => `line ${index + 1}\n`).join("");
const log = { ...console, info() {}, debug() {}, error() {} };

async function setUp(options?: GitHubOptions) {
  const github = await startGitHub(options);
  onTestFinished(github.close);
  const repo = github.createRepo("acme/widgets", { "a.txt": LINES }, { private: false });
  repo.commit({ "a.txt": LINES.replace("line 2\n", "two\n") }, { branch: "fix", message: "Fix it\n\n[skip ci]" });
  const octokit = new Octokit({ baseUrl: github.apiUrl, auth: github.token, log });
  return { github, repo, octokit, maintainer: repo.as("maintainer") };
}

test("git needs a token that may do what is asked", async () => {
  const { github } = await setUp({ workflows: false });
  const repo = github.createRepo("acme/secrets", { "a.txt": "a\n" });
  const local = createRepo({});
  onTestFinished(local.remove);
  const git = (...args: string[]) => execa("git", args, { cwd: local.path, env: GIT_ENV, extendEnv: false });
  const remote = (token: string) => repo.cloneUrl.replace("//", `//x-access-token:${token}@`);

  await expect(git("fetch", remote("wrong"))).rejects.toThrow("Authentication failed");
  await expect(git("fetch", remote(github.createToken({ login: "outsider" })))).rejects.toThrow("not found");
  await git("fetch", remote(github.token), "+main:main");

  const sha = local.commit({ "b.txt": "b\n" }, { branch: "fix" });
  await expect(git("push", remote(github.createToken({ login: "reader" })), "fix")).rejects.toThrow("403");
  await git("push", remote(github.token), "fix");
  local.commit({ ".github/workflows/ci.yml": "on: push\n" }, { branch: "fix" });
  await expect(git("push", remote(github.token), "fix")).rejects.toThrow("ci.yml` without `workflow` scope)");
  expect(repo.head("fix")).toBe(sha);
});

test.for([{ enterprise: false }, { enterprise: true }])(
  "pull requests meet GitHub's refusals (%o)",
  async (options) => {
    const { repo, octokit } = await setUp(options);
    const open = (fields = {}) =>
      octokit.pulls.create({ ...WIDGETS, title: "Fix", head: "fix", base: "main", ...fields });

    await expect(open({ head: "main" })).rejects.toThrow("No commits between main and main");
    await expect(open({ head: "missing" })).rejects.toThrow('"field":"head"');
    await expect(open({ body: "x".repeat(65_537) })).rejects.toThrow("body is too long");
    const { data } = await open({ owner: "ACME" });
    await expect(open()).rejects.toThrow("A pull request already exists for acme:fix.");

    const toDraft =
      "mutation($id: ID!) { convertPullRequestToDraft(input: {pullRequestId: $id}) { clientMutationId } }";
    await octokit.graphql(toDraft, { id: data.node_id });
    expect(repo.pulls).toMatchObject([{ number: 1, draft: true, head: { sha: repo.head("fix") } }]);
  },
);

test("a fault strikes once, before or after the request takes effect", async () => {
  const { github, repo, octokit } = await setUp();
  const open = () => octokit.issues.create({ ...WIDGETS, title: "A bug" });
  github.before("POST /repos/{owner}/{repo}/issues", { status: 502 });
  github.after("POST /repos/{owner}/{repo}/issues", "hang up");

  await expect(open()).rejects.toMatchObject({ status: 502 });
  expect(repo.issues).toHaveLength(0);
  await expect(open()).rejects.toThrow();
  expect(repo.issues).toHaveLength(1);
});

test("comments and labels can be polled by time, page and ETag", async () => {
  const { github, octokit, maintainer } = await setUp();
  const issue = await maintainer.openIssue({ labels: ["agent"] });
  const first = await maintainer.comment(issue, "first");
  await maintainer.comment(issue, "second");
  github.advanceClock(60_000);
  const { created_at: since } = await maintainer.comment(issue, "third");
  await maintainer.editComment(first, "first, edited");

  const list = octokit.issues.listCommentsForRepo;
  const recent = await octokit.paginate(list, { ...WIDGETS, since, per_page: 1 });
  expect(recent.map(({ body }) => body)).toEqual(["first, edited", "third"]);
  const { etag } = (await list(WIDGETS)).headers;
  await expect(list({ ...WIDGETS, headers: { "if-none-match": etag } })).rejects.toMatchObject({ status: 304 });
  const events = await octokit.issues.listEventsForRepo(WIDGETS);
  expect(events.data).toMatchObject([{ event: "labeled", label: { name: "agent" }, actor: { login: "maintainer" } }]);
});

test("a review stands or falls as a whole, and its threads are one level deep", async () => {
  const { repo, octokit, maintainer } = await setUp();
  const pull = { ...WIDGETS, pull_number: (await maintainer.openPull({ head: "fix" })).number };
  const review = (...lines: number[]) => {
    const comments = lines.map((line) => ({ path: "a.txt", line, body: "Why?" }));
    return octokit.pulls.createReview({ ...pull, event: "COMMENT", comments });
  };
  const replyToLast = () =>
    octokit.pulls.createReplyForReviewComment({
      ...pull,
      comment_id: Number(repo.reviewComments.at(-1)?.id),
      body: "So.",
    });

  await expect(review(2, 6)).rejects.toThrow("line must be part of the diff");
  const { data } = await review(5, 2);
  expect(repo.reviewComments.map(({ diff_hunk }) => diff_hunk.split("\n").at(-1))).toEqual([" line 5", "+two"]);
  await replyToLast();
  await expect(replyToLast()).rejects.toMatchObject({ status: 422 });

  const addEyes = "mutation($id: ID!) { addReaction(input: {subjectId: $id, content: EYES}) { clientMutationId } }";
  await octokit.graphql(addEyes, { id: data.node_id });
  expect(repo.reactionsTo(data)).toEqual(["eyes"]);
});

test("a fork's pull request follows its branch, and conflicts once another is merged", async () => {
  const { repo, octokit, maintainer } = await setUp();
  const fork = repo.fork("outsider");
  fork.commit({ "b.txt": "b\n" });
  const theirs = await repo.as("outsider").openPull({ head: "outsider:main" });
  const sha = await fork.as("outsider").push({ "a.txt": LINES.replace("line 2\n", "deux\n") });
  expect(repo.head("refs/pull/1/head")).toBe(sha);

  const issue = await maintainer.openIssue();
  await maintainer.merge(await maintainer.openPull({ head: "fix", body: `Fixes #${issue.number}` }), "squash");
  expect(repo.git("log", "-1", "--format=%B")).toBe("Fix it (#3)\n\n[skip ci]");
  expect(issue.state).toBe("closed");

  const mergeable = async () => (await octokit.pulls.get({ ...WIDGETS, pull_number: theirs.number })).data.mergeable;
  expect([await mergeable(), await mergeable()]).toEqual([null, false]);
});

test("CI reports by check runs, with logs, and by statuses", async () => {
  const { repo, octokit, maintainer } = await setUp();
  await repo.startCheck("fix");
  const { id } = await repo.finishCheck("fix", { conclusion: "failure", log: "not ok 1\n" });
  await maintainer.setStatus("fix", { state: "error" });

  const commit = { ...WIDGETS, ref: "fix" };
  expect((await octokit.checks.listForRef(commit)).data.check_runs).toMatchObject([{ id, conclusion: "failure" }]);
  expect((await octokit.actions.downloadJobLogsForWorkflowRun({ ...WIDGETS, job_id: id })).data).toMatch(/Z not ok 1/);
  expect((await octokit.repos.getCombinedStatusForRef(commit)).data.state).toBe("failure");
});

test("the 81st creation in a minute is refused", async () => {
  const { github, octokit } = await setUp();
  const open = () => octokit.issues.create({ ...WIDGETS, title: "A bug" });
  await Promise.all(Array.from({ length: 80 }, open));

  const refusal = await open().catch((error) => error);
  expect(refusal).toMatchObject({ status: 403, message: expect.stringContaining("secondary rate limit") });
  github.advanceClock(refusal.response.headers["retry-after"] * 1000);
  await open();
});
