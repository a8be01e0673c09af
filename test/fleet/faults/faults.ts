import { setTimeout as sleep } from "node:timers/promises";
import type { Drydock } from "../../support/launch.ts";
import { waitFor } from "../../support/wait.ts";
import { LEASE_MS, type Rig } from "./rig.ts";

export interface Chance {
  /** Picks the victim among several. */
  pick: number;
  /** How long the victim stays away. */
  awayMs: number;
}

/** `strike` ends once the victim is back. Faults overlap, but one victim has one at a time. */
type Fault = (rig: Rig, chance: Chance) => { victim: object; strike(): Promise<unknown> };

const ofProcess =
  (group: "workers" | "orchestrators", harm: (victim: Drydock, awayMs: number) => Promise<unknown>): Fault =>
  (rig, { pick, awayMs }) => {
    const victim = rig[group][pick % rig[group].length];
    return { victim, strike: () => harm(victim, awayMs) };
  };

const ofService =
  (name: "engine" | "postgres" | "redis", stop: (rig: Rig) => Promise<unknown> = (rig) => rig[name].stop()): Fault =>
  (rig, { awayMs }) => ({
    victim: rig[name],
    async strike() {
      await stop(rig);
      await sleep(awayMs);
      await rig[name].start();
    },
  });

/** It is started as a supervisor would: again and again, since it refuses to start while a service is away. */
const endWith = (signal: NodeJS.Signals) => async (victim: Drydock, awayMs: number) => {
  await victim.end(signal, 300_000);
  await sleep(awayMs);
  const starts = () =>
    victim.restart().then(
      () => true,
      () => false,
    );
  await waitFor(starts, () => `a restart. ${victim.output()}`, 300_000);
};

/** For longer than its leases last. */
async function freeze(victim: Drydock, awayMs: number): Promise<void> {
  process.kill(victim.pid(), "SIGSTOP");
  await sleep(LEASE_MS + awayMs);
  process.kill(victim.pid(), "SIGCONT");
}

export const FAULTS: Record<string, Fault> = {
  "kill a worker": ofProcess("workers", endWith("SIGKILL")),
  "freeze a worker": ofProcess("workers", freeze),
  "drain a worker": ofProcess("workers", endWith("SIGTERM")),
  "kill an orchestrator": ofProcess("orchestrators", endWith("SIGKILL")),
  "freeze an orchestrator": ofProcess("orchestrators", freeze),
  "wipe Redis": ofService("redis"),
  "restart PostgreSQL": ofService("postgres"),
  "crash PostgreSQL": ofService("postgres", ({ postgres }) => postgres.crash()),
  "restart Docker": ofService("engine"),
};
