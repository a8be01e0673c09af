const QUIET_MS = 400;
const DETAIL_EVERY_MS = 3000;

export type Report = (detail: string) => void;

/**
 * Runs one step of starting up. A quick step prints nothing; a slow one prints its label, its latest detail now and
 * then, and how long it took. Only whole lines, so that logs stay readable and password prompts stay intact.
 */
export async function step<T>(label: string, work: (report: Report) => Promise<T>): Promise<T> {
  const started = performance.now();
  let announced = false;
  let detail = "";
  const announcement = setTimeout(() => {
    announced = true;
    say(label);
  }, QUIET_MS);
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
    if (announced) console.error(`✓ ${label} (${((performance.now() - started) / 1000).toFixed(1)} s)`);
    return result;
  } finally {
    clearTimeout(announcement);
    clearInterval(details);
  }
}

export function say(message: string): void {
  console.error(`• ${message}`);
}
