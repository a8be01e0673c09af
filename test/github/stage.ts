import { afterAll, beforeAll, expect } from "vitest";
import { type Drydock, startDrydock } from "../support/drydock.ts";
import type { Files } from "../support/git.ts";
import { type GitHubOptions, startGitHub } from "../support/github/index.ts";
import { startModel, textOf } from "../support/model.ts";
import { waitFor } from "../support/wait.ts";

export const SECRET = "a secret that GitHub and Drydock share";

interface StageOptions extends GitHubOptions {
  webhooks?: boolean;
  env?: Record<string, string | undefined>;
}

/** One Drydock, model and GitHub for a test file. Each test makes a repository of its own. */
export async function setStage({ webhooks = true, env, ...githubOptions }: StageOptions = {}) {
  const model = await startModel();
  const github = await startGitHub(githubOptions);
  let repositories = 0;

  const stage = {
    model,
    github,
    drydock: undefined as unknown as Drydock,

    repo: (files: Files = {}, options = {}) =>
      github.createRepo(`acme/project-${++repositories}`, { "app.txt": "one\ntwo\nthree\n", ...files }, options),

    /** Everything that the model was sent for a script, as one text. */
    sent: (marker: string) =>
      model.requests
        .findLast((request) => request.marker === marker)
        ?.messages.map(textOf)
        .join("\n") ?? "",

    async tasksOf(repo) {
      const { items } = await stage.drydock.client.call("listTasks", { query: { limit: 200 } });
      return items.filter((task) => task.repo === repo.fullName).reverse();
    },

    async requestsOf(repo) {
      const { items } = await stage.drydock.client.call("listGitHubRequests", {});
      return items.filter((request) => request.repo === repo.fullName).reverse();
    },

    ours: (repo, thread) => repo.commentsOn(thread).filter(({ body }) => body.includes("<!-- drydock:")),

    /** Waits until one of Drydock's comments in a thread holds `words`. */
    says: (repo, thread, words: string) =>
      waitFor(
        () => stage.ours(repo, thread).find(({ body }) => body.includes(words)),
        () =>
          `a comment with "${words}", among ${JSON.stringify(repo.commentsOn(thread).map(({ body }) => body))}\n${stage.drydock.output()}`,
        120_000,
      ),

    /** Requests are handled in order, so once this one is answered all before it have been considered. */
    async settle(repo) {
      const issue = await repo.as("maintainer").openIssue({ body: "@agent help" });
      await stage.says(repo, issue, "And I will");
    },

    /** Runs a task from the API to its pull request. */
    async pullFrom(repo, prompt: string) {
      const task = await stage.drydock.run(repo, prompt);
      expect(task).toMatchObject({ status: "completed", error: null });
      return { task, pull: repo.pulls.at(-1), branch: task.result.branch };
    },
  };

  beforeAll(async () => {
    stage.drydock = await startDrydock({
      model,
      github,
      env: {
        DRYDOCK_GITHUB_WRITE_SECONDS: "0.01",
        DRYDOCK_GITHUB_WEBHOOK_SECRET: webhooks ? SECRET : undefined,
        ...env,
      },
    });
    if (webhooks) github.setWebhook({ url: `${stage.drydock.url}/webhooks/github`, secret: SECRET });
  });
  afterAll(async () => {
    await stage.drydock.close();
    await Promise.all([model.close(), github.close()]);
  });
  return stage;
}
