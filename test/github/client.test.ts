import { afterAll, expect, inject, onTestFinished, test } from "vitest";
import { readConfig } from "../../core/config.ts";
import { connectDatabase } from "../../core/database/client.ts";
import { migrate } from "../../core/database/migrations.ts";
import { bookPace } from "../../core/duties.ts";
import { GitHubAccess } from "../../core/github/access.ts";
import { clientWith, createClient } from "../../core/github/client.ts";
import { setDraft } from "../../core/github/drafts.ts";
import { isFinal } from "../../core/github/errors.ts";
import { Pacer, WRITE_BURST } from "../../core/github/pacer.ts";
import { startGitHub } from "../support/github/index.ts";
import { createDatabase } from "../support/services.ts";

const github = await startGitHub();
afterAll(github.close);
const repo = github.createRepo("acme/app", { a: "" });
const name = { owner: "acme", repo: "app" };
const connect = () => clientWith(github.apiUrl, github.token);

test("a flood of writes at the usual pace stays within GitHub's limit, and reads wait for nothing", async () => {
  const database = await createDatabase(inject("databaseUrl"));
  await migrate(database.url);
  const db = connectDatabase(database.url);
  onTestFinished(() => db.$disconnect().then(database.drop));
  const gapMs = readConfig({}).githubWriteSeconds * 1000;
  let [booked, skippedMs] = [0, 0];
  // GitHub's clock skips each wait.
  const pacer = new Pacer(async () => {
    const skipMs = Math.max(0, (await bookPace(db, "test", gapMs, WRITE_BURST)) - skippedMs);
    github.advanceClock(skipMs);
    [booked, skippedMs] = [booked + 1, skippedMs + skipMs];
    return 0;
  });
  const client = createClient(github.apiUrl, { token: async () => github.token, pacer });
  const issue = await repo.as("maintainer").openIssue();
  const thread = { ...name, issue_number: issue.number };

  for (let count = 0; count < 100; count++) await client.issues.createComment({ ...thread, body: "More." });
  await client.issues.get(thread);
  expect([repo.commentsOn(issue).length, booked]).toEqual([100, 100]);
});

test("a list that has grown past a full page is read to its end, although that page is unchanged", async () => {
  const issue = await repo.as("maintainer").openIssue();
  const client = connect();
  const lengths = [];
  for (let count = 0; count < 5; count++) {
    await repo.as("maintainer").comment(issue, "More.");
    const thread = { ...name, issue_number: issue.number, per_page: 2 };
    lengths.push((await client.paginate(client.issues.listComments, thread)).length);
  }
  expect(lengths).toEqual([1, 2, 3, 4, 5]);
});

test.for([
  [5000, 403, { message: "You have exceeded a secondary rate limit." }, { "retry-after": "5" }],
  [60_000, 403, { message: "You have triggered an abuse detection mechanism." }, {}],
  [60_000, 422, { message: "Validation Failed", errors: [{ resource: "PullRequestReview", code: "abuse" }] }, {}],
  [60_000, 200, { errors: [{ type: "UNPROCESSABLE", message: "was submitted too quickly" }] }, {}],
  [60_000, 200, { errors: [{ type: "RATE_LIMITED", message: "API rate limit exceeded" }] }, {}],
] as const)("all calls pause for %i ms after %i %j", async ([waitMs, status, body, headers]) => {
  const client = connect();
  github.before("POST /graphql", { status, body, headers });
  await expect(setDraft(client, "any", true)).rejects.toMatchObject({ waitMs });
  await expect(client.repos.get(name)).rejects.toMatchObject({ code: "github_rate_limit" });
});

test("GraphQL's refusal under status 200 is final, and its own failure is not", async () => {
  const isGivenUp = () => setDraft(connect(), "absent", true).catch(isFinal);
  expect(await isGivenUp()).toBe(true);
  const errors = [{ message: "Something went wrong while executing your query." }];
  github.before("POST /graphql", { status: 200, body: { errors } });
  expect(await isGivenUp()).toBe(false);
});

test("a token that gains the workflow scope is seen to have it", async () => {
  const connections = { githubToken: async () => github.token, githubApp: async () => undefined };
  const access = new GitHubAccess(github.apiUrl, async () => 0, connections as never);
  const mayWith = (scopes: string) => {
    github.before("GET /repos/acme/app", ({ headers }) => ({
      ...(headers["if-none-match"] ? { status: 304 } : { status: 200, body: {} }),
      headers: { etag: '"same"', "x-oauth-scopes": scopes },
    }));
    return access.mayChangeWorkflows(repo.fullName);
  };
  expect([await mayWith("repo"), await mayWith("repo, workflow")]).toEqual([false, true]);
});
