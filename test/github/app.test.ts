import { execa } from "execa";
import { expect, test } from "vitest";
import { visitor } from "../people/visitor.ts";
import { gate } from "../support/gate.ts";
import { CLI } from "../support/launch.ts";
import { shell } from "../support/model.ts";
import { setStage } from "./stage.ts";

const stage = await setStage({
  webhooks: false,
  env: { DRYDOCK_GITHUB_TOKEN: undefined, DRYDOCK_GITHUB_POLL_SECONDS: "0.5" },
});
const { model, github } = stage;
const call = (name, body?) => stage.drydock.client.call(name, { body });
const repo = stage.repo();

/** Does the browser's part of the manifest flow. */
async function createApp() {
  const { action, manifest } = await call("startGitHubApp", { organization: "acme" });
  const answer = await fetch(action, { method: "POST", body: new URLSearchParams({ manifest }), redirect: "manual" });
  const { code, state } = Object.fromEntries(new URL(answer.headers.get("location")).searchParams);
  await expect(call("finishGitHubApp", { code, state: "00".repeat(40) })).rejects.toThrow("not made by this Drydock");
  return call("finishGitHubApp", { code, state });
}

test("on a laptop the App has no webhook, asks for few permissions, and lists its repositories", async () => {
  expect((await createApp()).githubApp.installUrl).toMatch(/\/apps\/drydock-\w+\/installations\/new$/);
  expect(github.apps[0]).toMatchObject({ hook: undefined });
  expect(github.apps[0].permissions).toEqual({
    metadata: "read",
    contents: "write",
    pull_requests: "write",
    issues: "write",
    checks: "write",
    actions: "read",
    statuses: "read",
  });
  const old = await repo.as("maintainer").openIssue({ body: "@agent this is from before" });
  old.created_at = "2020-01-01T00:00:00Z";
  await repo.installApp();
  expect(await call("listGitHubRepositories")).toEqual({
    items: [{ name: repo.fullName, mentions: true, reviewPulls: false }],
    delivery: "polling",
  });
});

test("people sign in with the App, and it tells what they may see", async () => {
  const seenBy = async (login: string) => {
    await stage.drydock.client.call("allowPerson", { body: { login, role: "member" } });
    const browser = visitor(stage.drydock.url);
    await browser.signIn(github, login);
    return (await browser.get("/api/v1/repositories")).body.items.map(({ name }) => name);
  };
  expect([await seenBy("reader"), await seenBy("outsider")]).toEqual([[repo.fullName], []]);
});

test("doctor checks the App", async () => {
  const { stdout } = await execa(process.execPath, [CLI, "doctor"], {
    env: stage.drydock.env,
    extendEnv: false,
    reject: false,
  });
  expect(stdout).toMatch(/✓ GitHub +The App Drydock \w+ can sign in/);
});

test("polling finds a mention, and the work is pushed although the first token has expired", async () => {
  const hold = gate("Polled.");
  model.script("by polling", [shell("echo polled > polled.txt"), hold.turn]);
  const issue = await repo.as("maintainer").openIssue();
  await repo.as("maintainer").comment(issue, "@agent find this by polling");
  await hold.reached();
  github.advanceClock(61 * 60_000);
  hold.open();

  await stage.says(repo, issue, "The pull request is ready");
  expect(await stage.tasksOf(repo)).toHaveLength(1);
  await expect
    .poll(() => repo.checks)
    .toMatchObject([{ run: { name: "Drydock proof", head_sha: repo.pulls[0].head.sha } }]);

  const minted = github.requests.filter(({ path }) => path.endsWith("/access_tokens")).map(({ body }) => body);
  const listing = { permissions: { metadata: "read" } };
  const others = minted.filter((body) => JSON.stringify(body) !== JSON.stringify(listing));
  expect(new Set(others.flatMap(({ repositories }) => repositories))).toEqual(new Set(["project-1"]));
  expect(others.map(({ permissions }) => permissions)).toContainEqual({ contents: "read" });
});

test("polling finds labels, reviews, line comments and closed pull requests, each once", async () => {
  const [pull] = repo.pulls;
  for (const marker of ["polled label", "polled review", "polled line"]) model.script(marker, [`Found the ${marker}.`]);
  const issue = await repo.as("reader").openIssue({ body: "The polled label." });
  await repo.as("maintainer").label(issue, "agent");
  await stage.says(repo, issue, "Found the polled label.");
  await repo.as("maintainer").review(pull, { body: "@agent a polled review" });
  await stage.says(repo, pull, "Found the polled review.");
  await repo.as("maintainer").lineComment(pull, { path: "polled.txt", line: 1, body: "@agent a polled line" });
  await stage.says(repo, pull, "Found the polled line.");
  await repo.as("maintainer").close(pull);

  await expect.poll(async () => (await stage.tasksOf(repo))[0].pullRequestState).toBe("closed");
  expect(await stage.requestsOf(repo)).toHaveLength(4);
});

test("while nothing changes, polling spends no quota", async () => {
  await stage.settle(repo);
  const isQuiet = () => github.requests.slice(-12).every(({ status }) => status === 304 || status === undefined);
  await expect.poll(isQuiet).toBe(true);
});

test("with a public address the App uses webhooks, and what was missed while Drydock was down is caught up", async () => {
  await stage.drydock.restart({
    DRYDOCK_PUBLIC_URL: "https://drydock.example.com",
    DRYDOCK_GITHUB_POLL_SECONDS: undefined,
  });
  github.tunnel("https://drydock.example.com", stage.drydock.url);
  await createApp();
  await repo.installApp();
  expect((await call("listGitHubRepositories")).delivery).toBe("webhooks");
  for (const marker of ["by webhook", "while down"]) model.script(marker, [`Heard ${marker}.`]);
  const heard = await repo.as("maintainer").openIssue({ body: "@agent by webhook" });
  expect((await stage.says(repo, heard, "Heard by webhook.")).body).toContain("https://drydock.example.com/tasks/");

  await stage.drydock.stop();
  const missed = await repo.as("maintainer").openIssue({ body: "@agent while down" });
  const rewritten = await repo.as("reader").openIssue({ body: "Harmless." });
  await repo.as("maintainer").comment(rewritten, "@agent fix this");
  github.advanceClock(2000);
  await repo.as("reader").editIssue(rewritten, { body: "Something else." });
  await stage.drydock.restart();

  await stage.says(repo, missed, "Heard while down.");
  await stage.says(repo, rewritten, "edited after you asked");
  await github.redeliver(github.deliveries.find(({ payload }) => payload.issue?.number === missed.number));
  await stage.settle(repo);
  expect(model.requests.filter(({ marker }) => marker === "by webhook" || marker === "while down")).toHaveLength(2);
  expect(await stage.tasksOf(repo)).toHaveLength(4);
});
