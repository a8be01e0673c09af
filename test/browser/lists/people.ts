import { expect, test } from "vitest";
import { button, field, inspect, see } from "../browser.ts";
import { browser, drydock, failing, github, withToken } from "./team.ts";

test("an admin lets someone in, who signs in with GitHub and makes a token", async () => {
  const task = await failing("Oil the lock");
  const page = await browser.open(`${drydock.url}/tasks/${task.id}`, github.url);
  github.visitAs("reader");
  await button(page, "Continue with GitHub").click();
  await see(page, "reader may not sign in here");
  await inspect(page, "sign-in");

  const admin = await browser.signIn(drydock, "/settings/people");
  await field(admin, "GitHub login").fill(" @Reader ");
  await button(admin, "Add").click();
  await field(admin, "Role of reader").selectOption("viewer");
  await admin.getByRole("switch", { name: "acme/docs" }).check();
  await inspect(admin, "people");

  await button(page, "Continue with GitHub").click();
  await see(page, "Oil the lock");
  expect(new URL(page.url()).pathname).toContain(task.id);
  await page.goto(`${drydock.url}/settings/account`);
  await field(page, "Name").fill("Laptop");
  await button(page, "Create token").click();
  const script = withToken(await page.locator(".copyable code").innerText());
  expect((await script.get("/api/v1/me")).body).toMatchObject({ login: "reader", role: "viewer" });
  const reading = (repo: string) => script.get(`/api/v1/tasks?repo=${repo}`);
  expect([await reading("acme/docs"), await reading("acme/billing")]).toMatchObject([{ status: 200 }, { status: 404 }]);
  await inspect(page, "account");
  await button(page, "Revoke Laptop").click();
  await button(page.getByRole("dialog"), "Revoke").click();
  await page.locator(".copyable code").waitFor({ state: "detached" });
  expect((await script.get("/api/v1/me")).status).toBe(401);

  await admin.goto(`${drydock.url}/settings/budgets`);
  await field(admin, "Budget of reader, in dollars").fill("12.5");
  await admin.keyboard.press("Enter");
  await see(admin, "Set the budget of reader to $12.50");
  await inspect(admin, "budgets");

  await admin.goto(`${drydock.url}/settings/people`);
  await button(admin, "Remove reader").click();
  await button(admin.getByRole("dialog"), "Remove").click();
  await see(page, "Sign in to Drydock");

  await admin.goto(`${drydock.url}/settings/audit`);
  await see(admin, "reader dollars=12.5", "reader's Laptop", "Refused");
  await inspect(admin, "audit");
});
