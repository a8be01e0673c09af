import { LRUCache } from "lru-cache";
import type { Core } from "../core/core.ts";
import type { Row } from "../core/database/client.ts";
import { MINUTE_MS } from "../core/deadline.ts";
import { holdDuty } from "../core/duties.ts";
import { every, type Stoppable } from "../core/periodic.ts";
import { changeTask } from "../core/tasks/change.ts";
import { storable } from "../core/text.ts";
import type { Conflict } from "../protocol/task.ts";
import { conflictsBetween } from "./git/merge.ts";
import type { Mirror } from "./git/mirror.ts";
import type { Repositories } from "./git/repositories.ts";

const TICK_MS = 500;
/** A look waits for a pause in new results, so that it takes no time from tasks that are finishing. */
const PAUSE_MS = 2000;
const BASE_RECHECK_MS = MINUTE_MS;
const MAX_AGE_MS = 14 * 24 * 60 * MINUTE_MS;
const MAX_TASKS = 50;
const MAX_NAMED = 3;
const MAX_FILES = 20;

const include = {
  result: { include: { attempt: { select: { run: { select: { targetBranch: true, mode: true } } } } } },
} as const;

/** A task's result, or with no task the base branch as it is now. */
interface Side extends Pick<Conflict, "taskId" | "title"> {
  commit: string;
  branch: string;
}

/** Finds out, by really merging them, which open results would conflict with each other or with their moved base. */
export class ConflictWatch {
  private readonly changed = new Set<string>();
  /** The files in conflict, by pair of commits. False for a clean merge. */
  private readonly merges = new LRUCache<string, string[] | false>({ max: 20_000 });
  private readonly stopping = new AbortController();
  private readonly chore: Stoppable;
  private nextRecheckAt = 0;
  private touchedAt = 0;

  constructor(
    private readonly core: Core,
    private readonly repositories: Repositories,
  ) {
    this.chore = every(TICK_MS, core.log, () => this.look());
  }

  /** Says that a repository has a new result. Many of these in a row cost one look. */
  touch(repositoryId: string): void {
    this.changed.add(repositoryId);
    this.touchedAt = Date.now();
  }

  stop(): Promise<void> {
    this.stopping.abort();
    return this.chore.stop();
  }

  private async look(): Promise<void> {
    const isRecheck = Date.now() >= this.nextRecheckAt;
    if (!isRecheck && (!this.changed.size || Date.now() < this.touchedAt + PAUSE_MS)) return;
    if (isRecheck) this.nextRecheckAt = Date.now() + BASE_RECHECK_MS;
    const where = isRecheck
      ? { tasks: { some: { OR: [openResults(), { conflictsJson: { not: "[]" } }] } } }
      : { id: { in: [...this.changed] } };
    const touched = new Set(this.changed);
    this.changed.clear();
    for (const repository of await this.core.db.repository.findMany({ where })) {
      if (isRecheck && !touched.has(repository.id) && !(await this.isMineToRecheck(repository.id))) continue;
      await this.lookAt(repository).catch((error: unknown) => {
        if (!this.stopping.signal.aborted)
          this.core.log.warn({ reason: String(error) }, `could not look for conflicts in ${repository.name}`);
      });
    }
  }

  /** One of the workers that have the mirror does it for all. */
  private async isMineToRecheck(id: string): Promise<boolean> {
    return this.repositories.shelf.has(id) && holdDuty(this.core, `conflicts ${id}`, (2 * BASE_RECHECK_MS) / 1000);
  }

  private async lookAt(row: Row.Repository): Promise<void> {
    const { db } = this.core;
    const { signal } = this.stopping;
    const repository = await this.repositories.open(row, "look");
    const { mirror, remote } = repository;
    const tasks = await db.task.findMany({
      where: { repositoryId: row.id, ...openResults() },
      include,
      orderBy: { number: "desc" },
      take: MAX_TASKS,
    });
    const branches = new Set(tasks.map(({ result }) => `refs/heads/${result?.attempt.run.targetBranch}`));
    const { commits: heads } = await remote.list([...branches], signal);
    await remote.fetch([...heads.values()], signal);

    const open: Side[] = [];
    const pairs: [Side, Side][] = [];
    for (const { result, id, title } of tasks) {
      const { targetBranch: branch, mode } = result?.attempt.run ?? {};
      const head = heads.get(`refs/heads/${branch}`);
      if (!result?.commit || !branch || !head || mode === "triage") continue;
      await this.repositories.restore(repository, result, signal);
      const hasMoved = head !== result.baseCommit;
      if (hasMoved && (await mirror.isAncestor(result.commit, head))) continue;

      const side = { taskId: id, title, commit: result.commit, branch };
      const base = hasMoved ? [{ taskId: null, title: branch, commit: head, branch }] : [];
      for (const other of [...base, ...open]) if (other.branch === branch) pairs.push([side, other]);
      open.push(side);
    }
    const found = await this.conflictsAmong(mirror, pairs);

    const concerned = {
      repositoryId: row.id,
      OR: [{ id: { in: [...found.keys()] } }, { conflictsJson: { not: "[]" } }],
    };
    for (const task of await db.task.findMany({ where: concerned })) await this.record(task, found.get(task.id) ?? []);
  }

  /** By task. Only pairs of commits that have not met before are merged. */
  private async conflictsAmong(mirror: Mirror, pairs: [Side, Side][]): Promise<Map<string, Conflict[]>> {
    const keyOf = ([one, other]: [Side, Side]): string => [one.commit, other.commit].sort().join();
    const unmet = pairs.filter((pair) => !this.merges.has(keyOf(pair)));
    const outcomes = await conflictsBetween(
      mirror,
      unmet.map(([one, other]) => [one.commit, other.commit]),
      this.stopping.signal,
    );
    for (const [index, pair] of unmet.entries()) {
      const files = outcomes[index];
      this.merges.set(keyOf(pair), files ? files.slice(0, MAX_FILES).map(storable) : false);
    }

    const found = new Map<string, Conflict[]>();
    for (const [one, other] of pairs) {
      const files = this.merges.get(keyOf([one, other]));
      if (!files) continue;
      for (const [{ taskId: owner }, { taskId, title }] of [
        [one, other],
        [other, one],
      ] as const) {
        if (owner) found.set(owner, [...(found.get(owner) ?? []), { taskId, title, files }]);
      }
    }
    return found;
  }

  private async record(task: Row.Task, conflicts: Conflict[]): Promise<void> {
    const conflictsJson = JSON.stringify(conflicts);
    if (conflictsJson === task.conflictsJson) return;
    await changeTask(this.core, task.id, async (change) => {
      await change.update({ conflictsJson });
      const names = conflicts.slice(0, MAX_NAMED).map(({ taskId, title }) => (taskId ? `"${title}"` : title));
      if (conflicts.length > MAX_NAMED) names.push(`${conflicts.length - MAX_NAMED} more`);
      change.notice(
        names.length
          ? `The result conflicts with ${names.join(", ")}.`
          : "The result no longer conflicts with anything.",
      );
    });
  }
}

function openResults(): Row.Prisma.TaskWhereInput {
  return {
    result: { commit: { not: null } },
    status: { notIn: ["failed", "cancelled"] },
    createdAt: { gt: new Date(Date.now() - MAX_AGE_MS) },
    OR: [{ pullState: null }, { pullState: "open" }],
  };
}
