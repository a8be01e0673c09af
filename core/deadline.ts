/** Runs `work` with a signal that follows `parent`, and that aborts with `failure()` when the time is up. */
export async function withDeadline<Value>(
  parent: AbortSignal | undefined,
  ms: number,
  failure: () => Error,
  work: (signal: AbortSignal) => Promise<Value>,
): Promise<Value> {
  parent?.throwIfAborted();
  const own = new AbortController();
  const follow = (): void => own.abort(parent?.reason);
  const timer = setTimeout(() => own.abort(failure()), Math.min(ms, 2 ** 31 - 1));
  parent?.addEventListener("abort", follow);
  try {
    return await work(own.signal);
  } catch (error) {
    throw own.signal.aborted ? own.signal.reason : error;
  } finally {
    clearTimeout(timer);
    parent?.removeEventListener("abort", follow);
  }
}

/** Stops waiting when the signal aborts. The work itself goes on. */
export function orAbort<Value>(work: Promise<Value>, signal: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

export const MINUTE_MS = 60_000;
export const DAY_MS = 24 * 60 * MINUTE_MS;
