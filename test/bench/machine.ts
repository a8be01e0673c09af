import { readFileSync } from "node:fs";
import { cpus } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type Docker from "dockerode";
import { execa } from "execa";

const IDLE = { windowMs: 250, busyShare: 0.1, patienceMs: 5000 };

/** Milliseconds on the wall clock, which commands in containers can read too. */
export const now = (): number => performance.timeOrigin + performance.now();

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const started = now();
  await work();
  return now() - started;
}

/** Waits for clean-up and refills to finish, so that no side pays for another's. False if the machine stays busy. */
export async function becomesIdle(): Promise<boolean> {
  const busyMs = () => sum(cpus().map(({ times }) => times.user + times.nice + times.sys + times.irq));
  const allowedMs = IDLE.windowMs * IDLE.busyShare * cpus().length;
  for (const deadline = now() + IDLE.patienceMs; now() < deadline; ) {
    const before = busyMs();
    await sleep(IDLE.windowMs);
    if (busyMs() - before < allowedMs) return true;
  }
  return false;
}

/** Anonymous bytes in the container's cgroup, of version 2 or 1. */
export async function containerMemory(container: Docker.Container): Promise<number> {
  const { stats } = (await container.stats({ stream: false, "one-shot": true })).memory_stats;
  return (stats as { anon?: number }).anon ?? stats.total_rss;
}

/** Anonymous bytes of these processes and their children. A page that they share counts once. */
export async function processMemory(pids: number[]): Promise<number> {
  const { stdout } = await execa("ps", ["-o", "pid=", "--pid", pids.join(), "--ppid", pids.join()]);
  return sum(stdout.split("\n").map((pid) => anonymousBytes(Number(pid))));
}

function anonymousBytes(pid: number): number {
  try {
    return Number(/^Pss_Anon:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))?.[1]) * 1024;
  } catch (error) {
    if (["ENOENT", "ESRCH"].includes((error as { code: string }).code)) return 0; // It has ended since.
    throw error;
  }
}
