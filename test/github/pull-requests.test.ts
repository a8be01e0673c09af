import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "vitest";
import { temporaryFolder } from "../support/folders.ts";
import { gate } from "../support/gate.ts";
import { shell } from "../support/model.ts";
import { setStage } from "./stage.ts";

const signingKey = join(temporaryFolder("key"), "id");
execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", signingKey]);

const stage = await setStage({
  enterprise: true,
  workflows: false,
  env: {
    DRYDOCK_CONCURRENCY: "8",
    DRYDOCK_PUBLIC_URL: "https://drydock.example.com",
    DRYDOCK_COMMIT_AUTHOR: "Build Bot <bot@example.com>",
    DRYDOCK_SIGNING_KEY: signingKey,
    DRYDOCK_SIGN_OFF: "true",
  },
});
const { model, github } = stage;
const act = (name, id: string, body?) => stage.drydock.client.call(name, { params: { id }, body });

test.concurrent("commits are signed and signed off, the description links to the task, and a file can be left out later", async ({
  expect,
}) => {
  const repo = stage.repo();
  model.script("sign it", [shell("printf '\\0PNG' > logo.png; git mv app.txt moved.txt; touch kept"), "Signed."]);
  const { task, pull, branch } = await stage.pullFrom(repo, "Please sign it");
  const commit = repo.git("cat-file", "commit", branch);
  expect(commit).toContain("author Build Bot <bot@example.com>");
  expect(commit).toContain("gpgsig -----BEGIN SSH SIGNATURE-----");
  expect(commit).toMatch(/Please sign it\n\nSigned-off-by: Build Bot <bot@example.com>$/);
  expect(pull.body).toContain(`https://drydock.example.com/tasks/${task.id}`);

  await act("leaveOutFiles", task.id, { paths: ["logo.png", "moved.txt"] });
  await stage.drydock.until(task.id, "completed");
  expect(Object.keys(repo.files(branch))).toEqual(["app.txt", "kept"]);
  expect(repo.head(`${branch}^`)).toBe(task.result.commit);
});

test.concurrent("a base that moves changes nothing in a task's diff, and a conflict is shown and resolved on request", async ({
  expect,
}) => {
  const repo = stage.repo();
  const hold = gate("B is done.");
  model.script("task A", [shell("sed -i s/two/A/ app.txt; touch a"), "A is done."]);
  model.script("task B", [shell("sed -i s/two/B/ app.txt"), hold.turn]);
  const start = repo.head();
  const b = await stage.drydock.submit(repo, "task B");
  await hold.reached();
  await repo.as("maintainer").merge((await stage.pullFrom(repo, "task A")).pull);
  hold.open();

  const { result } = await stage.drydock.ended(b.id);
  expect(repo.head(`${result.commit}^`)).toBe(start);
  expect(result.diff.files).toBe(1);
  await stage.drydock.until(b.id, ({ conflicts }) =>
    conflicts.some(({ taskId, files }) => !taskId && files.join() === "app.txt"),
  );

  const pull = repo.pulls.at(-1);
  await repo.as("maintainer").push({ "other.txt": "moved again\n" });
  await stage.says(repo, pull, "This now conflicts with main");
  model.script("Merge the base branch in", [
    "I forgot.",
    shell("printf 'one\\nAB\\nthree\\n' > app.txt"),
    "Kept both.",
  ]);
  await repo.as("maintainer").comment(pull, "@agent resolve conflicts");
  await stage.says(repo, pull, "Kept both.");

  expect(repo.git("log", "-1", "--format=%P", result.branch)).toBe(`${result.commit} ${repo.head("main")}`);
  expect(repo.files(result.branch)).toEqual({ a: "", "app.txt": "one\nAB\nthree\n", "other.txt": "moved again\n" });
  expect((await stage.drydock.task(b.id)).result).toMatchObject({ baseCommit: repo.head("main"), diff: { files: 1 } });
});

test.concurrent("a person's commits stay, whether they come before a follow-up or during it", async ({ expect }) => {
  const repo = stage.repo();
  const hold = gate("Second.");
  model.script("first step", [shell("touch first"), "First."]);
  model.script("second step", [shell("ls > second"), hold.turn]);
  const { task, pull, branch } = await stage.pullFrom(repo, "first step");
  await repo.as("maintainer").editIssue(pull, { body: `My own note.\n\n${pull.body}` });
  await repo.as("maintainer").push({ before: "" }, { branch });
  await stage.drydock.say(task.id, "second step");
  await hold.reached();
  const during = await repo.as("maintainer").push({ during: "" }, { branch });
  hold.open();

  const { result } = await stage.drydock.until(task.id, "completed");
  expect(repo.head(`${branch}^`)).toBe(during);
  expect(repo.files(branch)).toMatchObject({
    before: "",
    during: "",
    first: "",
    second: "app.txt\nbefore\nfirst\nsecond\n",
  });
  expect(result.proof.warnings).toContainEqual(expect.stringContaining("tested without theirs"));
  expect(pull.body).toMatch(/^My own note\.[\s\S]*First\.\s+### Follow-up\s+Second\./);
  expect(repo.pulls).toHaveLength(1);

  await act("leaveOutFiles", task.id, { paths: ["second"] });
  await stage.drydock.until(task.id, "completed");
  expect(Object.keys(repo.files(branch))).toEqual(["app.txt", "before", "during", "first"]);
});

test.concurrent("work that conflicts with a person's push is kept as a linked task", async ({ expect }) => {
  const repo = stage.repo();
  const hold = gate("Mine.");
  model.script("open it", [shell("touch opened"), "Opened."]);
  model.script("clash now", [shell("sed -i s/two/mine/ app.txt"), hold.turn]);
  const { task, branch } = await stage.pullFrom(repo, "open it");
  await stage.drydock.say(task.id, "clash now");
  await hold.reached();
  const theirs = await repo.as("maintainer").push({ "app.txt": "one\ntheirs\nthree\n" }, { branch });
  hold.open();

  const failed = await stage.drydock.ended(task.id);
  const linked = (await stage.tasksOf(repo)).at(-1);
  expect(failed).toMatchObject({ errorCode: "branch_conflict", error: expect.stringContaining(linked.id) });
  expect(repo.head(branch)).toBe(theirs);
  expect(await stage.drydock.until(linked.id, "waiting")).toMatchObject({ previousId: task.id });
  expect((await stage.drydock.diff(linked.id)).toString()).toContain("+mine");

  await stage.drydock.retry(task.id);
  await stage.drydock.until(task.id, "completed");
  expect(repo.files(branch)["app.txt"]).toBe("one\ntheirs\nthree\n");
});

test.concurrent("a very long summary and log still fit, with fences closed and the marker kept", async ({ expect }) => {
  const repo = stage.repo({ ".drydock.yml": "test: seq 20000" });
  model.script("at length", [shell("touch long"), `\`\`\`\n${"word ".repeat(20_000)}`]);
  const { pull } = await stage.pullFrom(repo, "Speak at length");
  expect(pull.body.length).toBeLessThan(65_536);
  expect(pull.body.match(/^```/gm).length % 2).toBe(0);
  expect(pull.body).toMatch(/full log\]\(https:[^)]+\)\s+<!-- \/drydock -->$/);
});

test.concurrent("failing tests make a draft, which is ready once they pass, or an ordinary one where there are no drafts", async ({
  expect,
}) => {
  const files = { ".drydock.yml": "test: test ! -f broken" };
  const [repo, plain] = [stage.repo(files), stage.repo(files, { drafts: false })];
  model.script("break it", [shell("touch broken"), "Broken."]);
  model.script("mend it", [shell("mv broken mended"), "Mended."]);
  const [{ task, pull }, ordinary] = await Promise.all([
    stage.pullFrom(repo, "break it"),
    stage.pullFrom(plain, "break it"),
  ]);
  expect([pull.draft, ordinary.pull.draft]).toEqual([true, false]);
  expect(await stage.drydock.events(ordinary.task.id)).toContainEqual(
    expect.objectContaining({ text: expect.stringContaining("no drafts") }),
  );

  await stage.drydock.say(task.id, "mend it");
  await stage.drydock.until(task.id, "completed");
  expect(pull.draft).toBe(false);
});

test.concurrent("a changed workflow waits, names the missing permission, and can be left out", async ({ expect }) => {
  const repo = stage.repo();
  model.script("add a workflow", [
    shell("mkdir -p .github/workflows; echo 'on: push' > .github/workflows/ci.yml; touch source"),
    "Added.",
  ]);
  const { id } = await stage.drydock.submit(repo, "add a workflow");
  const { waitingFor } = await stage.drydock.until(id, "waiting");
  expect(waitingFor).toMatchObject({ code: "publish", message: expect.stringContaining(".github/workflows/ci.yml") });
  expect(repo.branches().size).toBe(1);

  await act("publishTask", id);
  expect(await stage.drydock.ended(id)).toMatchObject({
    errorCode: "workflows_permission",
    result: { diff: { files: 2 } },
  });

  const calls = model.requests.filter(({ marker }) => marker === "add a workflow").length;
  await expect(act("leaveOutFiles", id, { paths: ["nothing"] })).rejects.toThrow("does not change nothing");
  await act("leaveOutFiles", id, { paths: [".github/workflows/ci.yml"] });
  const { result } = await stage.drydock.until(id, "completed");
  expect(Object.keys(repo.files(result.branch))).toEqual(["app.txt", "source"]);
  expect(repo.git("log", "--format=%s", `main..${result.branch}`)).toBe("add a workflow");
  expect(repo.pulls[0].body).toContain("Added.");
  expect(model.requests.filter(({ marker }) => marker === "add a workflow")).toHaveLength(calls);
});

test.concurrent("GitHub failing after it made the pull request, or refusing it, costs no second run and no second pull request", async ({
  expect,
}) => {
  const repo = stage.repo();
  model.script("through faults", [shell("touch made"), "Made."]);
  const route = `POST /repos/${repo.fullName}/pulls`;
  github.before(route, { status: 403, message: "Resource not accessible by personal access token" });
  const failed = await stage.drydock.run(repo, "through faults");
  expect(failed.error).toContain("Pull requests");

  github.after(route, "hang up");
  await stage.drydock.retry(failed.id);
  expect((await stage.drydock.until(failed.id, "completed")).result.commit).toBe(failed.result.commit);
  expect(repo.pulls).toHaveLength(1);
  expect(model.requests.filter(({ marker }) => marker === "through faults")).toHaveLength(2);
});

test.concurrent("closing the pull request ends the work, and a later request becomes a linked task", async ({
  expect,
}) => {
  const repo = stage.repo();
  const hold = gate();
  model.script("before closing", [shell("touch early"), "Early."]);
  model.script("while closing", [hold.turn]);
  model.script("one more thing after closing", [shell("touch late"), "Late."]);
  const { task, pull } = await stage.pullFrom(repo, "before closing");
  await stage.drydock.say(task.id, "while closing");
  await hold.reached();
  await repo.as("maintainer").merge(pull, "squash");
  expect(await stage.drydock.ended(task.id)).toMatchObject({ status: "cancelled", pullRequestState: "merged" });

  await repo.as("maintainer").comment(pull, "@agent one more thing after closing");
  await stage.says(repo, pull, "The pull request is ready");
  const next = repo.pulls.at(-1);
  expect(next.body).toContain(`Follows #${pull.number}.`);
  expect(repo.git("diff", "--name-only", `main...${next.head.ref}`)).toBe("late");
  expect((await stage.tasksOf(repo)).at(-1).previousId).toBe(task.id);
});

test.concurrent("outsiders' text on a public repository holds CI, and a squash merge does not inherit the hold", async ({
  expect,
}) => {
  const repo = stage.repo({}, { private: false });
  for (const name of ["released", "held"]) {
    model.script(`to be ${name}`, [shell(`touch ${name}`), "Fixed."]);
    const issue = await repo.as("outsider").openIssue({ body: `A stranger's report, to be ${name}.` });
    await repo.as("maintainer").comment(issue, "@agent fix this");
    await stage.says(repo, issue, "CI is held");
    expect(repo.git("log", "-1", "--format=%B", repo.pulls.at(-1).head.ref)).toMatch(/\n\n\nskip-checks: true$/);
  }

  const [pull] = repo.pulls;
  const held = pull.head.sha;
  await repo.as("outsider").comment(pull, "@agent run ci");
  await repo.as("maintainer").comment(pull, "@agent run ci");
  await expect
    .poll(() => stage.tasksOf(repo))
    .toMatchObject([{ status: "completed", ciHeld: false }, { ciHeld: true }]);
  expect(repo.head(`${pull.head.ref}^`)).toBe(held);
  expect(repo.git("log", "-1", "--format=%B", pull.head.ref)).not.toContain("skip-checks");
  expect(pull.body).not.toContain("CI is held");

  // Drydock's own commits on top are no unseen ones.
  for (const { id, result } of await stage.tasksOf(repo))
    await act("mergePullRequest", id, { commit: result.commit, method: "squash" });
  expect(repo.git("log", "--format=%B", "main")).not.toContain("skip-checks");
  expect(Object.keys(repo.files("main"))).toEqual(["app.txt", "held", "released"]);
});

test.concurrent("a commit that a person force-pushes away is not brought back", async ({ expect }) => {
  const repo = stage.repo();
  const hold = gate("Later.");
  model.script("before the leak", [shell("touch early"), "Early."]);
  model.script("after the leak", [shell("touch later"), hold.turn]);
  const { task, branch } = await stage.pullFrom(repo, "before the leak");
  await repo.as("maintainer").push({ leaked: "" }, { branch });
  await stage.drydock.say(task.id, "after the leak");
  await hold.reached();
  repo.git("update-ref", `refs/heads/${branch}`, task.result.commit);
  hold.open();
  expect((await stage.drydock.ended(task.id)).errorCode).toBe("branch_conflict");
  expect(repo.head(branch)).toBe(task.result.commit);
});
