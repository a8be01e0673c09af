import { expect, test } from "vitest";
import { gate } from "../support/gate.ts";
import { shell } from "../support/model.ts";
import { setStage } from "./stage.ts";

const stage = await setStage();
const call = (name, id: string, input = {}) => stage.drydock.client.call(name, { params: { id }, ...input });
const merge = (task, body = {}) => call("mergePullRequest", task.id, { body: { commit: task.result.commit, ...body } });
const refusal = (words: string) => ({ status: 409, message: expect.stringContaining(words) });

function pullWith(repo, prompt: string, command = "echo new > new.txt") {
  stage.model.script(prompt, [shell(command)]);
  return stage.pullFrom(repo, prompt);
}

test.concurrent("only the result that the reviewer saw is merged, by a method that the repository allows", async () => {
  const repo = stage.repo();
  const { task: first, pull } = await pullWith(repo, "add a file");
  pull.base.repo.allow_merge_commit = false;
  expect(await call("getPullRequest", first.id)).toMatchObject({ methods: ["squash", "rebase"], obstacle: null });

  const { turn, open, reached } = gate(shell("echo newer > new.txt"));
  stage.model.script("change the file", [turn]);
  await stage.drydock.say(first.id, "change the file");
  await reached();
  await expect(merge(first)).rejects.toMatchObject(refusal("still running"));
  open();
  const second = await stage.drydock.ended(first.id);
  await expect(merge(first)).rejects.toMatchObject(refusal("newer result"));
  await expect(merge(second, { method: "merge" })).rejects.toMatchObject(refusal("Merge commits are not allowed"));
  expect(pull.merged).toBe(false);

  expect(await merge(second)).toMatchObject({ pullRequestState: "merged" });
  expect(await merge(second)).toMatchObject({ pullRequestState: "merged" });
  expect(repo.git("show", "main:new.txt")).toBe("newer");
});

test.concurrent("a person's commits are not merged unseen, whether they came after the result or before it", async () => {
  const repo = stage.repo();
  const { task, pull, branch } = await pullWith(repo, "start a branch");
  const { turn, open, reached } = gate(shell("echo more >> new.txt"));
  stage.model.script("add to the branch", [turn]);
  await repo.as("maintainer").push({ "after.txt": "unseen\n" }, { branch });
  await expect(merge(task)).rejects.toMatchObject(refusal("does not show"));

  await stage.drydock.say(task.id, "add to the branch");
  await reached();
  await repo.as("maintainer").push({ "meanwhile.txt": "unseen\n" }, { branch });
  open();
  await expect(merge(await stage.drydock.ended(task.id))).rejects.toMatchObject(refusal("does not show"));
  expect(pull.merged).toBe(false);
});

test.concurrent("a draft is merged only once it is marked ready, and never past the rules of its base", async () => {
  const repo = stage.repo({ ".drydock.yml": "test: test ! -e new.txt\n" });
  const { task, pull } = await pullWith(repo, "break the tests");
  await expect(merge(task)).rejects.toMatchObject(refusal("draft"));
  await call("markPullRequestReady", task.id);
  expect(pull.draft).toBe(false);
  Object.assign(pull, { mergeable: true, mergeable_state: "blocked" });
  await expect(merge(task)).rejects.toMatchObject(refusal("still want a review or a check"));
  Object.assign(pull, { mergeable: null, mergeable_state: "unknown" });
  expect(await merge(task)).toMatchObject({ pullRequestState: "merged" });
});

test.concurrent("a repository that holds for review gets no push before a person's word, in a follow-up too", async () => {
  const repo = stage.repo();
  const { task, branch } = await pullWith(repo, "before the hold");
  const hold = { query: { repo: repo.fullName }, body: { holdForReview: true } };
  expect(await stage.drydock.client.call("setReviewHold", hold)).toEqual({ holdForReview: true });

  stage.model.script("under the hold", [shell("echo held > new.txt")]);
  await stage.drydock.say(task.id, "under the hold");
  const held = await stage.drydock.until(task.id, "waiting");
  expect(held.waitingFor.code).toBe("publish");
  expect(repo.git("show", `${branch}:new.txt`)).toBe("new");
  await expect(merge(held)).rejects.toMatchObject(refusal("not published"));

  await call("publishTask", task.id);
  await stage.drydock.ended(task.id);
  expect(repo.git("show", `${branch}:new.txt`)).toBe("held");
});

test.concurrent("a file is served so that it cannot run, and only under its own task", async () => {
  const repo = stage.repo({ "page.html": "<p>\n" });
  const script = "echo '<script>alert(1)</script>' | tee page.html > icon.svg";
  const [{ task }, other] = await Promise.all([pullWith(repo, "add a script", script), pullWith(repo, "add another")]);
  const [{ newBlob, patchId }] = (await call("listFiles", task.id)).items;
  const get = (path: string, { id } = task) => stage.drydock.fetch(`/api/v1/tasks/${id}/${path}`);

  for (const path of [`blobs/${newBlob}`, `blobs/${newBlob}?type=image/svg%2Bxml`, `patches/${patchId}`]) {
    const response = await get(path);
    expect(await response.text()).toContain("<script>");
    expect(Object.fromEntries(response.headers)).toMatchObject({
      "content-security-policy": expect.stringMatching(/^sandbox; default-src 'none'/),
      "content-disposition": "attachment",
      "x-content-type-options": "nosniff",
    });
    expect((await get(path, other.task)).status).toBe(404);
  }
  expect((await get(`blobs/${newBlob}?type=text/html`)).status).toBe(400);
  const stale = { query: { commit: other.task.result.commit } };
  await expect(call("listFiles", task.id, stale)).rejects.toMatchObject(refusal("newer result"));
});
