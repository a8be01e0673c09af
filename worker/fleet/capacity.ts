import { existsSync, statfsSync } from "node:fs";
import { freemem, loadavg, totalmem } from "node:os";
import type { LimitFunction } from "p-limit";
import type { Config } from "../../core/config.ts";
import type { WorkerState } from "../../protocol/api/workers.ts";
import { type EngineFacts, MEBIBYTE } from "../sandbox/specification.ts";

/** Network file systems report more than a column holds. */
const MOST_DISK_MB = 2 ** 30;
/** Agents mostly wait for their model, so many share a core. Builds and tests have slots of their own. */
const TASKS_FOR_EACH_CORE = 16;

/** Whether this worker's machine has room for another attempt. */
export class Capacity {
  readonly slots: number;
  readonly memoryMb: number;
  /** Whether work that this worker leaves has anywhere else to go. */
  hasColleagues = false;
  /** An engine elsewhere, or in a virtual machine, has memory and cores that this process cannot see. */
  private readonly engineIsHere: boolean;

  constructor(
    private readonly config: Config,
    private readonly engine: EngineFacts,
    private readonly heavySlots: LimitFunction,
  ) {
    this.memoryMb = Math.floor(engine.MemTotal / MEBIBYTE);
    this.engineIsHere = engine.MemTotal === totalmem();
    // A gibibyte for each task, after one for the engine itself. Most need far less, and few reach their limit at once.
    const inMemory = Math.max(1, Math.floor(this.memoryMb / 1024) - 1);
    this.slots = config.concurrency ?? Math.min(inMemory, TASKS_FOR_EACH_CORE * engine.NCPU);
  }

  /** What keeps it from taking an attempt beside those that it holds. */
  obstacle(running: number): WorkerState | undefined {
    // With nobody else to take it, a task is told of the disk and waits here.
    if (this.hasColleagues && this.isDiskLow) return "low_disk";
    if (running >= this.slots) return "full";
    const { freeMemoryMb } = this;
    return running && freeMemoryMb !== null && freeMemoryMb < this.config.minFreeMemoryMb ? "low_memory" : undefined;
  }

  /** Whether another worker should get the first chance at the next task, because every core here is busy. */
  get shouldYield(): boolean {
    const [load = 0] = this.engineIsHere ? loadavg() : [];
    return this.hasColleagues && (this.heavySlots.pendingCount > 0 || load > this.engine.NCPU);
  }

  get freeMemoryMb(): number | null {
    return this.engineIsHere ? Math.floor(freemem() / MEBIBYTE) : null;
  }

  get freeDiskMb(): number {
    return freeDiskMb(this.config, this.engine);
  }

  get isDiskLow(): boolean {
    return this.freeDiskMb < this.config.minFreeDiskMb;
  }
}

/** The free space under the data folder and, if the engine is on this machine, under its images. */
export function freeDiskMb({ dataDir }: Config, { DockerRootDir }: EngineFacts): number {
  const disks = [dataDir, DockerRootDir].filter((folder) => existsSync(folder)).map((folder) => statfsSync(folder));
  return Math.min(MOST_DISK_MB, ...disks.map(({ bavail, bsize }) => Math.floor((bavail * bsize) / MEBIBYTE)));
}
