import type { Config } from "../../core/config.ts";
import { Failure } from "../../core/failure.ts";

/** A sandbox was stopped for taking more than its share. */
export class Overrun extends Failure {}

export function tooManyProcesses({ sandboxProcesses }: Config): Overrun {
  return new Overrun(
    "sandbox_processes",
    `The sandbox stayed at its limit of ${sandboxProcesses} processes and threads. Look for something that forks without end, or raise DRYDOCK_SANDBOX_PROCESSES.`,
  );
}

export function outOfMemory({ sandboxMemoryMb }: Config): Overrun {
  return new Overrun(
    "sandbox_memory",
    `The sandbox ran out of its ${sandboxMemoryMb} MB of memory. Have it do less at once, or raise DRYDOCK_SANDBOX_MEMORY_MB.`,
  );
}

export function wroteTooMuch({ sandboxDiskMb }: Config): Overrun {
  return new Overrun(
    "sandbox_disk",
    `The sandbox reached its limit of ${sandboxDiskMb} MB of files. Look for something that writes without end, or raise DRYDOCK_SANDBOX_DISK_MB.`,
  );
}

export function filledTheDisk(writtenMb: number): Overrun {
  return new Overrun(
    "sandbox_disk",
    `The worker's disk is nearly full, and the sandbox had written ${Math.floor(writtenMb)} MB and was still writing. Make room, then retry.`,
  );
}

export function flooded(): Overrun {
  return new Overrun(
    "sandbox_flood",
    "The sandbox flooded its channel to the worker, with connections or with bytes that nobody asked for.",
  );
}
