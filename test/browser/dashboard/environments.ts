import { expect, test } from "vitest";
import { shell, tool } from "../../support/model.ts";
import { execute } from "../../support/services.ts";
import { button, field, headerOf, inspect, link, phaseOf, see } from "../browser.ts";
import { project, registry, watch } from "./project.ts";

test("a failed check leads to a proposal, and saved settings and a secret mend it", async () => {
  const { browser, drydock, github, model } = project;
  const repo = github.createRepo("acme/shop", {
    ".drydock.yml": "setup: echo no licence; exit 4\ntest: echo all well\n",
  });
  const page = await browser.signIn(drydock, "/settings");
  await field(page, "Repository").fill(repo.fullName);
  await button(page, "Add").click();
  await button(page, "Check environment").click();
  await see(headerOf(page), "Failed", "no licence");
  await inspect(page, "check-failed");

  model.script("Write a .drydock.yml", [shell("echo 'test: none' > .drydock.yml"), "Proposed."]);
  await button(page, "Have the agent propose settings").click();
  await see(page, "Proposed.", "Merge");

  await link(page, "Settings").click();
  await link(page, repo.fullName).waitFor();
  await inspect(page, "environments");
  const library = "https://git.example/acme/library.git";
  await execute(
    drydock.env.DRYDOCK_DATABASE_URL,
    `UPDATE "Repository" SET "submodulesJson" = '{"${library}": null}' WHERE name = '${repo.fullName}'`,
  );
  await link(page, repo.fullName).click();
  await button(page.getByRole("listitem", { name: library }), "Approve").click();
  await see(page, "Approved");
  for (const name of ["LICENCE", "OLD"]) {
    await field(page, "Name").fill(name);
    await field(page, "Value").fill("a-long-licence-key");
    await button(page, "Set secret").click();
    await button(page, `Delete ${name}`).waitFor();
  }
  await button(page, "Delete OLD").click();
  await button(page.getByRole("dialog"), "Delete").click();
  await page.getByText(/OLD/).first().waitFor({ state: "hidden" });

  const settings = field(page, "Settings in YAML");
  const setup = 'setup: test -n "$LICENCE" && echo licensed\n';
  await settings.fill(`${setup}tset: none\n`);
  await button(page, "Save settings").click();
  await see(page.getByRole("alert"), "line 2");
  expect(await page.locator("[data-faulty=true]").innerText()).toBe("2");
  await inspect(page, "environment");
  await page.reload();
  expect(await settings.inputValue()).toBe(`${setup}tset: none\n`);

  await settings.fill(setup);
  await button(page, "Save settings").click();
  await see(page, "Saved.");
  await button(page, "Check environment").click();
  await see(headerOf(page), "Completed", "Tests passed");
  await see(page.locator(".output"), "licensed", "all well");
  await link(page, "Tasks").click();
  await see(page.getByRole("article", { name: "Check the environment" }), "ended with exit code 0");
});

test("a refused host is allowed, and the task is retried", async () => {
  const { model, plain: repo } = project;
  model.script("Read the entry", [shell(`curl -s --noproxy '' http://localhost:${registry.port}/polite`)]);
  const { page } = await watch("Read the entry", { repo });
  await see(page, "Refused localhost");
  await see(phaseOf(page), "Completed");
  await inspect(page, "refused-host");

  await button(page, "Allow and retry").click();
  await expect.poll(() => model.toolOutputs("Read the entry").join()).toContain("polite.tgz");
});

test("packages are installed once a person approves", async () => {
  const { github, model } = project;
  const repo = github.createRepo("acme/app", { "package.json": "{}\n", ".npmrc": `@acme:registry=${registry.url}\n` });
  model.script("Add polite", [
    tool("request_packages", { packages: ["@acme/polite"], reason: "It has manners." }),
    "It is installed.",
  ]);
  const { page } = await watch("Add polite", { repo });
  await see(headerOf(page), "Waiting", "@acme/polite: It has manners.");
  await button(page, "Ask for @acme/polite").waitFor();

  await button(page, "Approve").click();
  await see(page, "It is installed.", "Merge");
  expect(repo.git("show", `${repo.pulls[0].head.ref}:package.json`)).toContain("polite");
});
