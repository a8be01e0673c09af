// What the processes of an install do once between them.
import { hostname } from "node:os";
import type { Core } from "./core.ts";
import type { Database } from "./database/client.ts";
import { every, type Stoppable } from "./periodic.ts";

/** The same after a restart, so that a process that was killed need not wait for its own duties. */
function holderOf({ config }: Core): string {
  return `${hostname()} ${config.port} ${config.dataDir}`;
}

/** Whether this process has the duty for the next `seconds`. It keeps it for as long as it asks again in time. */
export async function holdDuty(core: Core, name: string, seconds: number): Promise<boolean> {
  const held = await core.db.$executeRaw`
    INSERT INTO "Duty" (name, holder, "heldUntil")
    VALUES (${name}, ${holderOf(core)}, now() + make_interval(secs => ${seconds}))
    ON CONFLICT (name) DO UPDATE SET holder = excluded.holder, "heldUntil" = excluded."heldUntil"
    WHERE "Duty".holder = excluded.holder OR "Duty"."heldUntil" < now()`;
  return held > 0;
}

/** Keeps some work running in one process of all that call this. Another takes over when that one stops or is lost. */
export function onDuty(core: Core, name: string, start: () => Stoppable): Stoppable {
  const { config, db, log } = core;
  let work: Stoppable | undefined;
  const standDown = async (): Promise<void> => {
    await work?.stop();
    work = undefined;
  };
  const ask = async (): Promise<void> => {
    if (await holdDuty(core, name, config.leaseSeconds)) work ??= start();
    else await standDown();
  };
  const asking = every((config.leaseSeconds * 1000) / 6, log, ask, { atOnce: true });
  return {
    async stop() {
      await asking.stop();
      await standDown();
      await db.duty.deleteMany({ where: { name, holder: holderOf(core) } });
    },
  };
}

/** Books the next of some acts that, after a burst, must be `gapMs` apart. Returns how long to wait for it. */
export async function bookPace(db: Database, name: string, gapMs: number, burst: number): Promise<number> {
  const [booked] = await db.$queryRaw<{ waitMs: number }[]>`
    INSERT INTO "Pace" (name, "nextAt") VALUES (${name}, now() - make_interval(secs => ${((burst - 1) * gapMs) / 1000}))
    ON CONFLICT (name) DO UPDATE
    SET "nextAt" = GREATEST("Pace"."nextAt" + make_interval(secs => ${gapMs / 1000}), excluded."nextAt")
    RETURNING extract(epoch FROM "nextAt" - now())::float8 * 1000 AS "waitMs"`;
  return Math.max(0, booked?.waitMs ?? 0);
}
