import type { Browser, Page } from "playwright-core";
import type { Drydock } from "../../support/launch.ts";

/** Runs in each page before its own script. It notes long tasks, and times what `appearance` waits for. */
const PROBES = `
  window.longTasks = [];
  new PerformanceObserver((list) => longTasks.push(...list.getEntries().map(({ duration }) => duration)))
    .observe({ type: "longtask" });

  // Resolves with the time after the frame that first holds an element with this selector and text.
  window.appearance = (selector, text = "") => new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (![...document.querySelectorAll(selector)].some((element) => element.textContent.includes(text))) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(Date.now())));
    });
    observer.observe(document, { subtree: true, childList: true, characterData: true });
  });`;

/** Signs in once. Each tab that it then gives has that session, and an empty cache. */
export async function signedInTabs(browser: Browser, { url, token }: Drydock): Promise<() => Promise<Page>> {
  const first = await browser.newPage();
  await first.goto(`${url}/#token=${token}`);
  await first.getByRole("navigation", { name: "Main" }).waitFor();
  const storageState = await first.context().storageState();
  await first.close();

  return async () => {
    // Without a graphics card, a spinner is drawn by the processor that is being measured.
    const page = await browser.newPage({
      baseURL: url,
      storageState,
      viewport: { width: 1280, height: 800 },
      reducedMotion: "reduce",
    });
    await page.addInitScript(PROBES);
    return page;
  };
}

/** Milliseconds from `act` until the page shows what it leads to. */
export async function timeUntil(page: Page, selector: string, text: string, act: () => unknown): Promise<number> {
  await page.evaluate(`void (window.appeared = appearance(${JSON.stringify(selector)}, ${JSON.stringify(text)}))`);
  const started = Date.now();
  await act();
  const deadline = `new Promise((_, reject) => setTimeout(reject, 20000, new Error("It did not appear.")))`;
  return (await page.evaluate<number>(`Promise.race([appeared, ${deadline}])`)) - started;
}

/** The longest task of the page since the last call. Chromium reports none that is shorter than 50 ms. */
export function longestTask(page: Page): Promise<number> {
  return page.evaluate<number>("Math.max(0, ...longTasks.splice(0))");
}

/**
 * Kilobytes of the scripts that the page has loaded once it is quiet, with gzip.
 * This browser gets the smaller Brotli, but one on another machine does so only over HTTPS.
 */
export async function scriptKilobytes(page: Page): Promise<number> {
  await page.waitForLoadState("networkidle");
  const loaded = await page.evaluate<string[]>(`performance.getEntriesByType("resource").map(({ name }) => name)`);
  const sizes = [...new Set(loaded)]
    .filter((url) => url.endsWith(".js"))
    .map(async (url) => (await (await fetch(`${url}.gz`)).arrayBuffer()).byteLength);
  return (await Promise.all(sizes)).reduce((sum, bytes) => sum + bytes, 0) / 1000;
}
