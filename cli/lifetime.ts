import { orAbort } from "../core/deadline.ts";
import { messageOf } from "../core/failure.ts";
import { say } from "../infra/progress.ts";

const STOP_DEADLINE_MS = 30_000;

type Cleanup = () => unknown;

export interface Lifetime {
  /** Aborts when the process is asked to stop. */
  signal: AbortSignal;
  onStop(cleanup: Cleanup): void;
}

/** What SIGTERM waits for before anything is stopped. `hurry` aborts at Ctrl-C. */
export type Drain = (hurry: AbortSignal) => Promise<void>;

/** Runs a server until a signal comes, and then stops all that it started, last first. */
export async function serve(start: (lifetime: Lifetime) => Promise<Drain | undefined>): Promise<void> {
  const [stopping, hurry] = [new AbortController(), new AbortController()];
  // Signals come twice under npm, so a second must not cut the clean-up short.
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => stopping.abort());
  for (const name of ["SIGINT", "SIGHUP"]) process.on(name, () => hurry.abort());
  for (const output of [process.stdout, process.stderr]) output.on("error", () => {});

  const { signal } = stopping;
  const cleanups: Cleanup[] = [];
  const onStop = (cleanup: Cleanup): void => {
    cleanups.unshift(cleanup);
    signal.throwIfAborted();
  };
  try {
    const drain = await start({ signal, onStop });
    await orAbort(new Promise(() => {}), signal).catch(() => {});
    if (!hurry.signal.aborted) await drain?.(hurry.signal);
    say("Stopping. No task is lost: those under way go on when a worker takes them.");
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    for (const cleanup of cleanups) {
      await orAbort(Promise.resolve().then(cleanup), AbortSignal.timeout(STOP_DEADLINE_MS)).catch((error: unknown) =>
        say(`A part did not stop cleanly: ${messageOf(error)}`),
      );
    }
  }
}
