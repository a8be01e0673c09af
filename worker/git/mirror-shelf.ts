import { existsSync, renameSync } from "node:fs";
import { readdir, rm, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { MINUTE_MS } from "../../core/deadline.ts";

/** Covers those who use a mirror briefly and without a job: the pool, and a terminal that is opening. */
const GRACE_MS = MINUTE_MS;
/** No git is left to run for longer. */
const LOCK_MINUTES = 30;
const DISCARDED = "discarded";

/** The folder of mirrors, and its budget. A mirror holds its submodules and LFS files, so they count and go with it. */
export class MirrorShelf {
  private readonly usedAt = new Map<string, number>();

  constructor(private readonly folder: string) {}

  pathOf(repositoryId: string): string {
    return join(this.folder, `${repositoryId}.git`);
  }

  has(repositoryId: string): boolean {
    return existsSync(this.pathOf(repositoryId));
  }

  noteUse(repositoryId: string): void {
    const now = new Date();
    this.usedAt.set(repositoryId, now.getTime());
    // For the order after a restart. A mirror that does not exist yet is about to get that time anyway.
    utimes(this.pathOf(repositoryId), now, now).catch(() => {});
  }

  /** Removes the least recently used mirrors that no job needs, until the rest fit in the budget. */
  async sweep(budgetBytes: number, isNeeded: (repositoryId: string) => boolean): Promise<void> {
    const discarded = join(this.folder, DISCARDED);
    await rm(discarded, { recursive: true, force: true });
    const mirrors = await this.measure();
    let excess = mirrors.reduce((sum, { bytes }) => sum + bytes, 0) - budgetBytes;
    for (const { id, bytes } of mirrors.sort((a, b) => a.usedAt - b.usedAt)) {
      if (excess <= 0) return;
      if (isNeeded(id) || (this.usedAt.get(id) ?? 0) > Date.now() - GRACE_MS) continue;
      // At once and whole, so that a job that comes now finds no mirror and not half of one.
      renameSync(this.pathOf(id), discarded);
      await rm(discarded, { recursive: true, force: true });
      excess -= bytes;
    }
  }

  /** A git that died with its machine leaves its locks, and every later fetch would fail on them. */
  async removeStaleLocks(): Promise<void> {
    const stale = ["-name", "*.lock", "-type", "f", "-mmin", `+${LOCK_MINUTES}`];
    await execa("find", [this.folder, ...stale, "-delete"], { reject: false });
  }

  private async measure(): Promise<{ id: string; bytes: number; usedAt: number }[]> {
    const names = existsSync(this.folder) ? await readdir(this.folder) : [];
    const mirrors = [];
    for (const id of names.flatMap((name) => /^(.+)\.git$/.exec(name)?.[1] ?? [])) {
      // It complains of files that git removes meanwhile, and still gives the sum.
      const { stdout } = await execa("du", ["-sk", this.pathOf(id)], { reject: false });
      const usedAt = this.usedAt.get(id) ?? (await stat(this.pathOf(id))).mtimeMs;
      mirrors.push({ id, bytes: (Number.parseInt(stdout, 10) || 0) * 1024, usedAt });
    }
    return mirrors;
  }
}
