const QUIET_MS = 400;
const DETAIL_EVERY_MS = 3000;

export type Report = (detail: string) => void;

/** Steps under way that have printed nothing yet, outermost first. */
const unannounced = new Set<{ label: string }>();

/**
 * Runs one step of starting up. A quick step prints nothing; a slow one prints its label, its latest detail now and
 * then, and how long it took. Only whole lines, so that logs stay readable and password prompts stay intact.
 */
export async function step<T>(label: string, work: (report: Report) => Promise<T>): Promise<T> {
  const started = performance.now();
  const self = { label };
  unannounced.add(self);
  let detail = "";
  const announcement = setTimeout(announceSteps, QUIET_MS);
  const details = setInterval(() => {
    if (detail) console.error(`    ${detail.slice(0, 100)}`);
    detail = "";
  }, DETAIL_EVERY_MS);

  try {
    const result = await work((text) => {
      detail =
        text
          .trim()
          .split(/[\r\n]+/)
          .at(-1) || detail;
    });
    if (!unannounced.has(self)) console.error(`✓ ${label} (${((performance.now() - started) / 1000).toFixed(1)} s)`);
    return result;
  } finally {
    unannounced.delete(self);
    clearTimeout(announcement);
    clearInterval(details);
  }
}

/** Labels that are still due come first, so that none lands in the middle of a question that follows. */
export function say(message: string): void {
  announceSteps();
  console.error(`• ${message}`);
}

function announceSteps(): void {
  for (const { label } of unannounced) console.error(`• ${label}`);
  unannounced.clear();
}
