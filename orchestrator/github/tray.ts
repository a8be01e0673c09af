import type { Core } from "../../core/core.ts";
import type { Row } from "../../core/database/client.ts";
import { ERRAND_ADDED } from "../../core/database/wakeups.ts";
import { isFinal, RateLimited } from "../../core/github/errors.ts";
import type { Stoppable } from "../../core/periodic.ts";

const LOOK_AGAIN_MS = 1000;
const MAX_WAIT_MS = 600_000;
/** With the waits between them, about three days. */
const MAX_TRIES = 450;

/** `isRepeat` says that an earlier try may have got half-way. */
export type Handler<Errand> = (core: Core, errand: Errand, isRepeat: boolean) => Promise<void>;

/** Thrown when GitHub does not have the answer yet. */
export class NotYet extends Error {}

/** Does a tray's errands one at a time, most urgent first, and each until it is done or refused. */
export function workThrough<Errand>(core: Core, tray: Row.Tray, handle: Handler<Errand>): Stoppable {
  const { config, db, log, wakeups } = core;
  let stopped = false;
  let wake = (): void => {};
  const onAdded = (): void => wake();

  const doNext = async (): Promise<boolean> => {
    const [errand] = await db.$queryRaw<Row.Errand[]>`
      UPDATE "Errand" SET "heldUntil" = now() + make_interval(secs => ${config.leaseSeconds}), tries = tries + 1
      WHERE id = (
        SELECT id FROM "Errand"
        WHERE tray = ${tray}::"Tray" AND "dueAt" <= now() AND ("heldUntil" IS NULL OR "heldUntil" < now())
        ORDER BY priority, id LIMIT 1 FOR UPDATE SKIP LOCKED
      ) RETURNING *`;
    if (!errand) return false;
    const { id, key, tries, revision } = errand;
    const waitMs = await handle(core, JSON.parse(errand.json), tries > 1).then(
      () => undefined,
      (err: unknown) => {
        if (!(err instanceof NotYet)) log.warn({ errand: key, reason: String(err) }, "an errand for GitHub failed");
        return waitBeforeRetry(err, tries);
      },
    );
    // One that was added again in the meantime stays, to be done once more.
    const done = waitMs === undefined && (await db.errand.deleteMany({ where: { id, revision } })).count > 0;
    const dueAt = waitMs === undefined ? undefined : new Date(Date.now() + waitMs);
    if (!done) await db.errand.updateMany({ where: { id }, data: { heldUntil: null, dueAt } });
    return true;
  };

  const loop = (async () => {
    wakeups.on(ERRAND_ADDED, onAdded);
    while (!stopped) {
      const woken = new Promise<void>((resolve) => {
        wake = resolve;
      });
      if (await doNext().catch((err: unknown) => log.warn({ err }, `could not read the ${tray}`))) continue;
      const timer = setTimeout(wake, LOOK_AGAIN_MS);
      await woken;
      clearTimeout(timer);
    }
    wakeups.off(ERRAND_ADDED, onAdded);
  })();

  return {
    stop: () => {
      stopped = true;
      wake();
      return loop;
    },
  };
}

function waitBeforeRetry(error: unknown, tries: number): number | undefined {
  if (error instanceof RateLimited) return error.waitMs;
  return isFinal(error) || tries >= MAX_TRIES ? undefined : Math.min(500 * 2 ** tries, MAX_WAIT_MS);
}
