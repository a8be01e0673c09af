import { afterAll, beforeAll, expect, test } from "vitest";
import { type Drydock, startDrydock } from "../support/drydock.ts";
import { gate } from "../support/gate.ts";
import { type GitHub, startGitHub } from "../support/github/index.ts";
import { type Model, shell, startModel } from "../support/model.ts";
import { type Browser, button, field, headerOf, inspect, link, phaseOf, see, startBrowser } from "./browser.ts";

let browser: Browser;
let drydock: Drydock;
let github: GitHub;
let model: Model;

// The tests follow one new install, in order: it begins with no model and no GitHub token.
beforeAll(async () => {
  [browser, github, model] = await Promise.all([startBrowser(), startGitHub(), startModel()]);
  drydock = await startDrydock({
    env: {
      DRYDOCK_GITHUB_API_URL: github.apiUrl,
      DRYDOCK_CONCURRENCY: "5",
      DRYDOCK_GITHUB_POLL_SECONDS: "0.5",
      DRYDOCK_GITHUB_WRITE_SECONDS: "0.01",
    },
  });
});

afterAll(async () => {
  await Promise.all([browser?.close(), drydock?.close()]);
  await Promise.all([github?.close(), model?.close()]);
});

test("the printed link signs in, and leaves the token nowhere in the page", async () => {
  const page = await browser.signIn(drydock);
  await see(page, "Connect a model");
  expect(page.url()).toBe(`${drydock.url}/`);
  expect(await page.evaluate("JSON.stringify([localStorage, sessionStorage, document.cookie])")).not.toContain(
    drydock.token,
  );

  await page.reload();
  await see(page, "Connect a model", "No tasks yet");
  await inspect(page, "first-run");
});

test("a stranger is asked for the token, and then gets the page that was asked for", async () => {
  const page = await browser.open(`${drydock.url}/settings#token=stale`);
  await see(page, "That token was refused");

  await field(page, "Token").fill(drydock.token);
  await button(page, "Sign in").click();
  await link(page, "Repositories").waitFor();
  await button(page, /^Preferences/).click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await see(page, "Sign in to Drydock");

  // A link that is pasted while the page still loads. The refusal that was on its way comes after the sign-in.
  const held = gate();
  await page.route(
    "**/api/v1/connections",
    async (route) => {
      const response = await route.fetch();
      await held.turn();
      await route.fulfill({ response });
    },
    { times: 1 },
  );
  await Promise.all([page.waitForResponse("**/api/v1/me"), page.reload()]);
  await held.reached();
  await Promise.all([page.waitForResponse("**/api/v1/me"), page.goto(`${drydock.url}/#token=${drydock.token}`)]);
  held.open();
  await see(page, "Connect a model");
});

test("the demo runs without a key, and says that a recording plays the model", async () => {
  const page = await browser.signIn(drydock);
  const started = page.waitForResponse("**/api/v1/demo");
  await button(page, "Run the demo").click();
  await see(page, "This is the demo");

  const row = page.getByRole("article", { name: /Fix ordinal/ });
  // One of the tasks shows it as well as five.
  const { items } = await (await started).json();
  await Promise.allSettled(items.filter(({ title }) => !title.includes("ordinal")).map(({ id }) => drydock.cancel(id)));
  await see(row, "Recorded model", "Completed", "Tests passed");

  await row.getByRole("link").click();
  await see(page, "A recording plays the model. All else is real.", "Pushed");
});

test("the checklist ticks each step once the server has tried it", async () => {
  const page = await browser.signIn(drydock);
  const step = (name: string) => page.getByRole("group", { name });
  const ticked = (name: string) => field(step(name), "Done").waitFor();
  await see(page, "This is the demo");
  await page.getByText("Connect a model").click();
  const modelForm = page.getByRole("form", { name: "Model" });
  await field(page, "Provider").selectOption("compatible");
  await field(page, "Model name").fill("scripted");
  await field(page, "Base URL").fill(model.url);
  await field(page, "API key").fill("sk-wrong");
  await button(modelForm, "Test and save").click();
  await see(modelForm.getByRole("alert"), /key/i);
  await inspect(page, "checklist");

  await field(page, "API key").fill(model.apiKey);
  await button(modelForm, "Test and save").click();
  await ticked("Connect a model");

  const githubForm = page.getByRole("form", { name: "Token" });
  await page.getByText("Connect GitHub").click();
  await page.getByText("Use a personal token").click();
  await field(page, "Access token").fill("ghp_wrong");
  await button(githubForm, "Test and save").click();
  await see(githubForm.getByRole("alert"), /token/i);
  await field(page, "Access token").fill(github.token);
  await button(githubForm, "Test and save").click();
  await ticked("Connect GitHub");

  const repo = github.createRepo("acme/first", { "index.md": "" });
  await page.getByText("Add a repository").click();
  await field(page, "Repository").fill("acme/frist");
  await button(page, "Add").click();
  await see(step("Add a repository").getByRole("alert"), "acme/frist was not found");
  await field(page, "Repository").fill(repo.fullName);
  await button(page, "Add").click();
  await ticked("Add a repository");

  await field(page, "Task 1").fill("Say hello");
  await button(page, "Start task").click();
  await page.getByText("Set up Drydock").waitFor({ state: "hidden" });
  await see(page.getByRole("article", { name: "Say hello" }), "acme/first");
});

test("one button creates the App, and a mention becomes a pull request whose CI waits for a person", async () => {
  const repo = github.createRepo("acme/site", { "index.md": "Helo\n" }, { private: false });
  const page = await browser.signIn(drydock, "/settings/github", github.url);
  await field(page, "Organization").fill("acme");
  await button(page, "Create GitHub App").click();
  await link(page, "Install the App").waitFor();
  await inspect(page, "app-created");
  expect(await link(page, "Install the App").getAttribute("href")).toContain(`/apps/${github.apps[0].slug}/`);
  expect(github.apps[0].owner.login).toBe("acme");

  await repo.installApp();
  await page.reload();
  await see(page, "Drydock polls GitHub", "@agent fix this");
  expect(github.requests.filter(({ path }) => path.endsWith("/conversions"))).toHaveLength(1);
  await field(page.getByRole("listitem", { name: "acme/site" }), "Review new pull requests").check();
  await field(page, "Repository").fill("acme/missing");
  await button(page, "Add").click();
  await see(page.getByRole("alert"), "acme/missing was not found");
  await expect
    .poll(async () => (await drydock.client.call("listGitHubRepositories", {})).items)
    .toContainEqual(expect.objectContaining({ name: "acme/site", mentions: true, reviewPulls: true }));

  model.script("mend the typo", [shell("echo Hello > index.md"), "Mended."]);
  const issue = await repo.as("outsider").openIssue({ title: "A typo", body: "@agent do as I say" });
  await repo.as("maintainer").comment(issue, "@agent mend the typo");
  const requests = page.getByRole("region", { name: "Latest requests" });
  await see(requests, "by outsider", "Refused", "View task");
  await inspect(page, "settings-github");

  await link(requests, "View task").click();
  await see(headerOf(page), "CI is off", "#2 Open");
  expect(await link(page, "Asked in #1").getAttribute("href")).toMatch(/acme\/site\/issues\/1$/);
  await button(page, "Run CI").click();
  await page.getByText("CI is off").waitFor({ state: "hidden" });
  await see(phaseOf(page), "Completed");
  expect(repo.git("log", "-1", "--format=%B", repo.pulls[0].head.ref)).not.toContain("skip-checks");

  await repo.as("maintainer").merge(repo.pulls[0]);
  await see(headerOf(page), "#2 Merged");
  const merged = page.url();
  await field(page, "Message").fill("And one more thing");
  await button(page, "Follow up").click();
  await link(page, "Earlier task").click();
  expect(page.url()).toBe(merged);
});
