import { expect, test } from "vitest";
import { shell } from "../support/model.ts";
import { setStage } from "./stage.ts";

const stage = await setStage({ env: { DRYDOCK_CONCURRENCY: "4", DRYDOCK_GITHUB_WRITE_SECONDS: undefined } });
const { model, github } = stage;

test("twenty mentions at once stay within GitHub's limits, wait out a refusal, and lose nothing", async () => {
  const repo = stage.repo();
  model.script("one of twenty", [shell("touch made"), "Made."]);
  const refusal = {
    status: 403,
    message: "You have exceeded a secondary rate limit.",
    headers: { "retry-after": "2" },
  };
  github.before(`POST /repos/${repo.fullName}/issues/5/comments`, refusal);
  for (let count = 0; count < 20; count++) await repo.as("maintainer").openIssue({ body: "@agent one of twenty" });

  for (const issue of repo.issues) {
    await stage.says(repo, issue, "The pull request is ready");
    expect(stage.ours(repo, issue)).toHaveLength(1);
    expect(repo.reactionsTo(issue)).toEqual(["eyes"]);
  }
  expect(repo.pulls.map(({ body }) => Number(/Fixes #(\d+)/.exec(body)[1])).sort()).toEqual(
    repo.issues.map(({ number }) => number).sort(),
  );
  expect(github.requests.filter(({ status }) => status === 403 || status === 429)).toHaveLength(1);
});
