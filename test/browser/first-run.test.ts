import { afterAll, beforeAll, expect, test } from "vitest";
import { type Drydock, startDrydock } from "../support/drydock.ts";
import { type GitHub, startGitHub } from "../support/github/index.ts";
import { type Model, startModel } from "../support/model.ts";
import { type Browser, button, field, inspect, link, see, startBrowser } from "./browser.ts";

let browser: Browser;
let drydock: Drydock;
let github: GitHub;
let model: Model;

// The tests follow one new install, in order: it begins with no model and no GitHub token.
beforeAll(async () => {
  [browser, github, model] = await Promise.all([startBrowser(), startGitHub(), startModel()]);
  drydock = await startDrydock({ env: { DRYDOCK_GITHUB_API_URL: github.apiUrl, DRYDOCK_CONCURRENCY: "5" } });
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
  await inspect(page, "sign-in");

  await field(page, "Token").fill(drydock.token);
  await button(page, "Sign in").click();
  await button(page, "Sign out").click();
  await see(page, "Sign in to Drydock");

  await page.goto(`${drydock.url}/#token=${drydock.token}`);
  await see(page, "Connect a model");
});

test("the demo runs without a key, and says that a recording plays the model", async () => {
  const page = await browser.signIn(drydock);
  await button(page, "Run the demo").click();
  await see(page, "This is the demo");

  const row = page.getByRole("article", { name: /Fix ordinal/ });
  await see(row, "Recorded model", "Completed", "Tests passed");
  await inspect(page, "demo");

  await row.getByRole("link").click();
  await see(page, "A recording plays the model. All else is real.", "Pushed");
  await inspect(page, "demo-task");
});

test("a model and a GitHub token are tried before they are saved", async () => {
  const page = await browser.signIn(drydock, "/settings");
  const modelForm = page.getByRole("form", { name: "Model" });
  await field(page, "Provider").selectOption("compatible");
  await field(page, "Model name").fill("scripted");
  await field(page, "Base URL").fill(model.url);
  await field(page, "API key").fill("sk-wrong");
  await button(modelForm, "Test and save").click();
  await see(modelForm.getByRole("alert"), /key/i);
  await inspect(page, "settings");

  await field(page, "API key").fill(model.apiKey);
  await button(modelForm, "Test and save").click();
  await see(modelForm, "The model answered");

  const githubForm = page.getByRole("form", { name: "GitHub" });
  await field(page, "Access token").fill("ghp_wrong");
  await button(githubForm, "Test and save").click();
  await see(githubForm.getByRole("alert"), /token/i);
  await field(page, "Access token").fill(github.token);
  await button(githubForm, "Test and save").click();
  await see(githubForm, "GitHub accepted the token");

  await link(page, "Tasks").click();
  await button(page, "Start task").waitFor();
});
