import { Gauge } from "prom-client";
import { MINUTE_MS } from "../../core/deadline.ts";
import type { Log } from "../../core/log.ts";
import { every, type Stoppable } from "../../core/periodic.ts";
import type { Sandbox } from "./containers.ts";

const TICK_MS = 100;
/** A refill waits for this much calm, so that it takes no time from tasks that have just started. */
const CALM_MS = 1000;
/** The share of its time for which the worker may have been busy, and still count as calm. */
const CALM_UTILIZATION = 0.25;
const KEEP_MS = 30 * MINUTE_MS;

/** How to make one kind of sandbox. Sandboxes with the same key can stand in for each other. */
export interface Stock {
  key: string;
  make(signal: AbortSignal): Promise<Sandbox>;
}

interface Spare {
  key: string;
  sandbox: Sandbox;
}

/** A sandbox that is ready or on its way, for a job that does not yet know whether it is the right one. */
export interface Reservation {
  key: string;
  /** Nothing, if it could not be started. */
  sandbox: Promise<Sandbox | undefined>;
  cancel(): void;
}

/** Started sandboxes for the repositories that were last used. Each serves one attempt, and never comes back. */
export class Pool {
  private spares: Spare[] = [];
  /** Most recently wanted last. */
  private readonly wanted = new Map<string, { stock: Stock; at: number }>();
  private readonly stopping = new AbortController();
  private readonly chore: Stoppable;
  private calmAt = 0;
  private lastTick = performance.eventLoopUtilization();

  constructor(
    private readonly size: number,
    log: Log,
  ) {
    const help = "Started sandboxes that wait for a task.";
    const gauge: Gauge = new Gauge({
      name: "drydock_spare_sandboxes",
      help,
      collect: () => gauge.set(this.spares.length),
    });
    this.chore = every(TICK_MS, log, () => this.refill());
  }

  /** Says that a repository's next task will most likely need what its last one did, or else `stock`. */
  want(repositoryId: string, stock = this.wanted.get(repositoryId)?.stock): void {
    this.wanted.delete(repositoryId);
    if (stock) this.wanted.set(repositoryId, { stock, at: Date.now() });
  }

  knows(repositoryId: string): boolean {
    return this.wanted.has(repositoryId);
  }

  /** With no spare, it starts one at once, so that the container starts while the branch is being resolved. */
  reserve(repositoryId: string): Reservation | undefined {
    this.calmAt = Date.now() + CALM_MS;
    const { stock } = this.wanted.get(repositoryId) ?? {};
    if (!stock) return undefined;
    const spare = this.spares.find(({ key, sandbox }) => key === stock.key && sandbox.channel.isOpen);
    this.spares = this.spares.filter((other) => other !== spare);

    const cancelled = new AbortController();
    const sandbox = spare ? Promise.resolve(spare.sandbox) : stock.make(cancelled.signal).catch(() => undefined);
    void sandbox.then(() => {
      this.calmAt = Date.now() + CALM_MS;
    });
    const cancel = (): void => {
      cancelled.abort();
      void sandbox.then((started) => started?.remove());
    };
    return { key: stock.key, sandbox, cancel };
  }

  /** Lets go of every spare, and so of the snapshots that they hold. */
  async clear(): Promise<void> {
    this.wanted.clear();
    await this.discardUnwanted([]);
  }

  stop(): Promise<void> {
    this.stopping.abort();
    return this.chore.stop();
  }

  /** Deals the pool's places out among the latest repositories, and starts one sandbox that is missing. */
  private async refill(): Promise<void> {
    for (const [id, { at }] of this.wanted) if (at < Date.now() - KEEP_MS) this.wanted.delete(id);
    const latest = Array.from(this.wanted, ([repositoryId, { stock }]) => ({ repositoryId, stock })).reverse();
    const places = Array.from(
      { length: latest.length && this.size },
      (_, index) => latest[index % latest.length],
    ).filter((place) => place !== undefined);
    const [missing] = await this.discardUnwanted(places);
    const { utilization } = performance.eventLoopUtilization(this.lastTick);
    this.lastTick = performance.eventLoopUtilization();
    if (utilization > CALM_UTILIZATION) this.calmAt = Math.max(this.calmAt, Date.now() + CALM_MS / 4);
    if (!missing || Date.now() < this.calmAt) return;

    const { repositoryId, stock } = missing;
    try {
      const sandbox = await stock.make(this.stopping.signal);
      await warmUp(sandbox, this.stopping.signal).catch(sandbox.remove);
      this.spares.push({ key: stock.key, sandbox });
    } catch {
      // The repository's next task meets the same trouble, and can tell its user.
      if (this.wanted.get(repositoryId)?.stock === stock) this.wanted.delete(repositoryId);
    }
  }

  /** Keeps one live spare for each place, and returns the places that have none. */
  private async discardUnwanted<Place extends { stock: Stock }>(places: Place[]): Promise<Place[]> {
    const open = [...places];
    const unwanted: Spare[] = [];
    for (const spare of this.spares) {
      const index = open.findIndex(({ stock }) => stock.key === spare.key);
      if (index >= 0 && spare.sandbox.channel.isOpen) open.splice(index, 1);
      else unwanted.push(spare);
    }
    this.spares = this.spares.filter((spare) => !unwanted.includes(spare));
    await Promise.all(unwanted.map(({ sandbox }) => sandbox.remove()));
    return open;
  }
}

/** A container's first command is slow, and git reads all its files once. Neither need happen on a task's time. */
async function warmUp({ channel }: Sandbox, signal: AbortSignal): Promise<void> {
  await channel.call("run", { commands: ["true"] }, { signal });
  await channel.call("baseline", null, { signal });
}
