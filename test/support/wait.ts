import { setTimeout as sleep } from "node:timers/promises";

/** Polls until `probe` gives something. `describe` says what was awaited, and is asked only on a timeout. */
export async function waitFor<T>(
  probe: () => Promise<T | false | undefined> | T | false | undefined,
  describe: () => string,
  timeoutMs = 60_000,
): Promise<T> {
  const deadline = Date.now() + timeoutMs;
  do {
    const value = await probe();
    if (value) return value;
    await sleep(50);
  } while (Date.now() < deadline);
  throw new Error(`Waited ${timeoutMs / 1000} s for ${describe()}`);
}
