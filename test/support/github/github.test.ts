import { Octokit } from "@octokit/rest";
import { execa } from "execa";
import { expect, test } from "vitest";
import { createRepo, GIT_ENV } from "../git.ts";
import { startGitHub } from "./index.ts";

test("takes a push and a pull request, and refuses a workflow without the scope", async () => {
  const github = await startGitHub({ workflows: false });
  const repo = github.createRepo("acme/widgets", { "a.txt": "a\n" });
  const local = createRepo({});
  const url = repo.cloneUrl.replace("//", `//x-access-token:${github.token}@`);
  const git = (...args: string[]) => execa("git", args, { cwd: local.path, env: GIT_ENV, extendEnv: false });
  await git("fetch", url, "+main:main");
  local.commit({ "b.txt": "b\n" }, { branch: "fix" });
  await git("push", url, "fix");
  const octokit = new Octokit({ baseUrl: github.apiUrl, auth: github.token });
  const { data } = await octokit.pulls.create({
    owner: "Acme",
    repo: "widgets",
    title: "t",
    head: "fix",
    base: "main",
  });
  await octokit.graphql(
    "mutation($id: ID!) { convertPullRequestToDraft(input: {pullRequestId: $id}) { clientMutationId } }",
    { id: data.node_id },
  );
  expect(repo.pulls).toMatchObject([{ draft: true, head: { sha: local.head("fix") } }]);
  local.commit({ ".github/workflows/ci.yml": "on: push\n" }, { branch: "fix" });
  await expect(git("push", url, "fix")).rejects.toThrow(
    "(refusing to allow a Personal Access Token to create or update workflow `.github/workflows/ci.yml` without",
  );
  await github.close();
});
