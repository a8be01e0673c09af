import { join } from "node:path";
import axe from "axe-core";
import type { Locator, Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import type { Drydock } from "../support/drydock.ts";
import { launchChromium } from "./chromium.ts";

const OUTPUT = join(import.meta.dirname, "../output");
const DESKTOP = { width: 1280, height: 800 };
const PHONE = { width: 390, height: 780 };
const TOP_OF_PAGE = { fullPage: true, clip: { x: 0, y: 0, width: DESKTOP.width, height: 1400 } };

export type Browser = Awaited<ReturnType<typeof startBrowser>>;

export async function startBrowser() {
  const browser = await launchChromium();

  /** A tab in a fresh profile. The test fails if a page throws, breaks its security policy or calls a third site. */
  async function open(url: string, otherSite?: string): Promise<Page> {
    const context = await browser.newContext({ viewport: DESKTOP, reducedMotion: "reduce" });
    // One wait can span a whole task on a busy machine. This limit only catches a hang.
    context.setDefaultTimeout(Number(process.env.BROWSER_TIMEOUT_MS ?? 60_000));
    const faults: string[] = [];
    context.on("weberror", (error) => faults.push(String(error.error().stack)));
    context.on("request", (request) => {
      if (![new URL(url).origin, otherSite].includes(new URL(request.url()).origin))
        faults.push(`Requested ${request.url()}`);
    });
    // An address that names no file gets the page, which a browser would quietly drop.
    context.on("response", (response) => {
      const isPage = response.headers()["content-type"]?.startsWith("text/html");
      if (isPage && ["font", "script", "stylesheet"].includes(response.request().resourceType()))
        faults.push(`No file at ${response.url()}`);
    });
    await context.exposeFunction("reportFault", (fault: string) => faults.push(fault));
    await context.addInitScript(
      `addEventListener("securitypolicyviolation", (event) => reportFault("Blocked " + event.blockedURI))`,
    );

    const page = await context.newPage();
    onTestFinished(async ({ task }) => {
      if (task.result?.state === "fail") await page.screenshot({ path: join(OUTPUT, `failed - ${task.name}.png`) });
      await context.close();
      expect(faults).toEqual([]);
    });
    await page.goto(url);
    return page;
  }

  return {
    open,
    signIn: ({ url, token }: Drydock, path = "/", otherSite?: string) =>
      open(`${url}${path}#token=${token}`, otherSite),
    close: () => browser.close(),
  };
}

export const button = (scope: Page | Locator, name: string | RegExp) =>
  scope.getByRole("button", { name, exact: true });
export const link = (scope: Page | Locator, name: string | RegExp) => scope.getByRole("link", { name, exact: true });
export const field = (scope: Page | Locator, label: string) => scope.getByLabel(label, { exact: true });
export const headerOf = (page: Page) => page.locator("main > header");
export const phaseOf = (page: Page) => headerOf(page).getByRole("status");

/** Opens one of the composer's or the list's pickers, and chooses what `text` finds, or else `text` itself. */
export async function pick(page: Page, label: string, text: string): Promise<void> {
  await page.getByRole("button", { name: new RegExp(`^${label}:`) }).click();
  await page.getByRole("combobox", { name: label }).fill(text);
  await page.getByRole("option", { name: text }).first().click();
}

/** Opens one of their menus, and chooses the item whose name begins with `item`. */
export async function choose(page: Page, label: string, item: string): Promise<void> {
  await page.getByRole("button", { name: new RegExp(`^${label}\\b`) }).click();
  await page.getByRole("menuitemradio", { name: new RegExp(`^${item}`) }).click();
}

/** Waits until each of `texts` is shown inside `scope`. */
export async function see(scope: Page | Locator, ...texts: (string | RegExp)[]): Promise<void> {
  for (const text of texts) await scope.getByText(text).first().waitFor();
}

/**
 * Checks a screen for accessibility in both themes and for overflow on a phone.
 * With SCREENSHOTS=1 it also saves a picture of each in test/output/.
 */
export async function inspect(page: Page, name: string): Promise<void> {
  async function settle(look: string): Promise<void> {
    await page.evaluate("new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))");
    if (process.env.SCREENSHOTS) await page.screenshot({ path: join(OUTPUT, `${name}-${look}.png`), ...TOP_OF_PAGE });
  }

  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await settle(colorScheme);
    // The themes differ only in their colours.
    const runOnly = colorScheme === "dark" ? ["color-contrast", "link-in-text-block"] : undefined;
    // The slowest rule after contrast, and what it finds is never serious.
    const rules = { region: { enabled: false } };
    const options = JSON.stringify({ runOnly, rules, resultTypes: ["violations"], preload: false });
    const violations = await page.evaluate<axe.Result[]>(`axe.run(${options}).then((results) => results.violations)`);
    const serious = violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}\n${node.failureSummary}`));
    expect.soft(serious, `${name}, ${colorScheme}`).toEqual([]);
  }

  await page.setViewportSize(PHONE);
  await settle("phone");
  expect.soft(await page.evaluate("document.documentElement.scrollWidth"), name).toBeLessThanOrEqual(PHONE.width);
  await page.setViewportSize(DESKTOP);
}
