import { afterAll, beforeAll } from "vitest";
import { type Drydock, startDrydock } from "../support/drydock.ts";
import { type GitHub, type GitHubRepo, startGitHub } from "../support/github/index.ts";
import { type Model, startModel } from "../support/model.ts";
import { type Browser, startBrowser } from "./browser.ts";

const FILES = {
  ".drydock.yml": "setup: echo installing the tools\ntest: sh check.sh\n",
  "check.sh": [
    String.raw`if [ -e broken ]; then printf '\033[31mnot ok\033[0m the greeting is broken\n'; exit 3; fi`,
    String.raw`printf '\033[32mok\033[0m the greeting is polite\n'`,
  ].join("\n"),
  "greet.js": '// Greets by name.\nexport function greet(name) {\n  return "Hello, " + name;\n}\n',
  "notes.md": "# Notes\n\nBe polite.\n",
};

/** A browser, and a Drydock with a scripted model and one repository on GitHub, for the tests of one file. */
export function useProject() {
  const project = {} as { browser: Browser; drydock: Drydock; github: GitHub; model: Model; repo: GitHubRepo };

  beforeAll(async () => {
    const [browser, github, model] = await Promise.all([startBrowser(), startGitHub(), startModel()]);
    Object.assign(project, { browser, github, model, repo: github.createRepo("acme/greeter", FILES) });
    project.drydock = await startDrydock({ model, github, env: { DRYDOCK_CONCURRENCY: "4" } });
  });

  afterAll(async () => {
    await Promise.all([project.browser?.close(), project.drydock?.close()]);
    await Promise.all([project.github?.close(), project.model?.close()]);
  });

  return {
    project,
    /** Submits a task and opens its page, as the link in a pull request does. */
    async watch(prompt: string, extra?: { attempts?: number; base?: string }) {
      const { id } = await project.drydock.submit(project.repo, prompt, extra);
      const page = await project.browser.signIn(project.drydock, `/tasks/${id}`);
      return { id, page, phase: page.getByRole("main").getByRole("status") };
    },
  };
}

/** A model's turn that waits until the test lets it go. */
export function gate<Reply>(reply: Reply) {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  return { release, turn: () => released.then(() => reply) };
}
