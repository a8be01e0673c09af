import { afterAll, beforeAll } from "vitest";
import { type Drydock, startDrydock } from "../../support/drydock.ts";
import { type GitHub, type GitHubRepo, startGitHub } from "../../support/github/index.ts";
import { type Model, startModel } from "../../support/model.ts";
import { type Browser, phaseOf, startBrowser } from "../browser.ts";
import { startRegistry } from "./registry.ts";

const FILES = {
  ".drydock.yml": "test: sh check.sh\n",
  "check.sh": [
    String.raw`if [ -e broken ]; then printf '\033[31mnot ok\033[0m the greeting is broken\n'; exit 3; fi`,
    String.raw`printf '\033[32mok\033[0m the greeting is polite\n'`,
  ].join("\n"),
  "greet.js": '// Greets by name.\nexport function greet(name) {\n  return "Hello, " + name;\n}\n',
  "notes.md": "# Notes\n\nBe polite.\n",
};

/** Each new repository costs a snapshot, and each result with tests two more containers. So many share this one. */
const PLAIN_FILES = { "AGENTS.md": "Be kind.\n", "word.txt": "grey\n", "a.txt": "a\n", "b.txt": "b\n" };

/** A browser, and a Drydock with a scripted model, a GitHub and two repositories there: with tests, and without. */
export const project = {} as {
  browser: Browser;
  drydock: Drydock;
  github: GitHub;
  model: Model;
  repo: GitHubRepo;
  plain: GitHubRepo;
};

export const registry = await startRegistry();

beforeAll(async () => {
  const [browser, github, model] = await Promise.all([startBrowser(), startGitHub(), startModel()]);
  Object.assign(project, { browser, github, model, repo: github.createRepo("acme/greeter", FILES) });
  project.plain = github.createRepo("acme/plain", PLAIN_FILES);
  const env = {
    DRYDOCK_CONCURRENCY: "4",
    DRYDOCK_GITHUB_WRITE_SECONDS: "0.01",
    DRYDOCK_EGRESS_ALLOW: `127.0.0.1:${registry.port}`,
  };
  project.drydock = await startDrydock({ model, github, env });
});

afterAll(async () => {
  await Promise.all([project.browser?.close(), project.drydock?.close()]);
  await Promise.all([project.github?.close(), project.model?.close(), registry.close()]);
});

/** Submits a task and opens its page, as the link in a pull request does. */
export async function watch(prompt: string, { repo = project.repo, base }: { repo?: GitHubRepo; base?: string } = {}) {
  const { id } = await project.drydock.submit(repo, prompt, { base });
  const page = await project.browser.signIn(project.drydock, `/tasks/${id}`);
  return { id, page, phase: phaseOf(page) };
}
