import { LRUCache } from "lru-cache";
import type { Core } from "../core/core.ts";
import type { Row } from "../core/database/client.ts";
import { MINUTE_MS } from "../core/deadline.ts";
import { every, type Stoppable } from "../core/periodic.ts";
import { changeTask } from "../core/tasks/change.ts";
import { storable } from "../core/text.ts";
import type { Conflict } from "../protocol/task.ts";
import { mergeCommits } from "./git/merge.ts";
import type { Mirror } from "./git/mirror.ts";
import type { Repositories } from "./git/repositories.ts";

const TICK_MS = 2000;
const BASE_RECHECK_MS = MINUTE_MS;
const MAX_AGE_MS = 14 * 24 * 60 * MINUTE_MS;
const MAX_TASKS = 50;
const MAX_FILES = 20;

const include = {
  result: { include: { attempt: { select: { run: { select: { targetBranch: true, mode: true } } } } } },
} as const;

interface Candidate {
  task: Row.Task;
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

  constructor(
    private readonly core: Core,
    private readonly repositories: Repositories,
  ) {
    this.chore = every(TICK_MS, core.log, () => this.look());
  }

  /** Says that a repository has a new result. Many of these in a row cost one look. */
  touch(repositoryId: string): void {
    this.changed.add(repositoryId);
  }

  stop(): Promise<void> {
    this.stopping.abort();
    return this.chore.stop();
  }

  private async look(): Promise<void> {
    const isRecheck = Date.now() >= this.nextRecheckAt;
    if (!isRecheck && !this.changed.size) return;
    if (isRecheck) this.nextRecheckAt = Date.now() + BASE_RECHECK_MS;
    const where = isRecheck
      ? { tasks: { some: { OR: [openResults(), { conflictsJson: { not: "[]" } }] } } }
      : { id: { in: [...this.changed] } };
    this.changed.clear();
    for (const repository of await this.core.db.repository.findMany({ where })) {
      await this.lookAt(repository).catch((error: unknown) => {
        if (!this.stopping.signal.aborted)
          this.core.log.warn({ reason: String(error) }, `could not look for conflicts in ${repository.name}`);
      });
    }
  }

  private async lookAt(row: Row.Repository): Promise<void> {
    const { db } = this.core;
    const { signal } = this.stopping;
    const repository = await this.repositories.open(row);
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

    const found = new Map<string, Conflict[]>();
    const note = (id: string, conflict: Conflict): unknown => found.set(id, [...(found.get(id) ?? []), conflict]);
    const open: Candidate[] = [];
    for (const { result, ...task } of tasks) {
      const { targetBranch: branch, mode } = result?.attempt.run ?? {};
      const head = heads.get(`refs/heads/${branch}`);
      if (!result?.commit || !branch || !head || mode === "triage") continue;
      await this.repositories.restore(repository, result, signal);
      const hasMoved = head !== result.baseCommit;
      if (hasMoved && (await mirror.isAncestor(result.commit, head))) continue;

      const againstBase = hasMoved && (await this.conflictsOf(mirror, result.commit, head));
      if (againstBase) note(task.id, { taskId: null, title: branch, files: againstBase });
      for (const other of open.filter((candidate) => candidate.branch === branch)) {
        const files = await this.conflictsOf(mirror, result.commit, other.commit);
        if (!files) continue;
        note(task.id, { taskId: other.task.id, title: other.task.title, files });
        note(other.task.id, { taskId: task.id, title: task.title, files });
      }
      open.push({ task, commit: result.commit, branch });
    }

    const concerned = {
      repositoryId: row.id,
      OR: [{ id: { in: [...found.keys()] } }, { conflictsJson: { not: "[]" } }],
    };
    for (const task of await db.task.findMany({ where: concerned })) await this.record(task, found.get(task.id) ?? []);
  }

  private async conflictsOf(mirror: Mirror, one: string, other: string): Promise<string[] | false> {
    this.stopping.signal.throwIfAborted();
    const key = [one, other].sort().join();
    const known = this.merges.get(key);
    if (known !== undefined) return known;
    const { isClean, conflicts } = await mergeCommits(mirror, one, other);
    const files = !isClean && conflicts.slice(0, MAX_FILES).map(storable);
    this.merges.set(key, files);
    return files;
  }

  private async record(task: Row.Task, conflicts: Conflict[]): Promise<void> {
    const conflictsJson = JSON.stringify(conflicts);
    if (conflictsJson === task.conflictsJson) return;
    await changeTask(this.core, task.id, async (change) => {
      await change.update({ conflictsJson });
      const names = conflicts.map(({ taskId, title }) => (taskId ? `"${title}"` : title));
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
