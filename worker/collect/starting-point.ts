import type { Row } from "../../core/database/client.ts";
import { disarm } from "../../core/github/markdown.ts";
import { headline } from "../../core/text.ts";
import { writeCommit } from "../git/commit.ts";
import { mergeCommits, mergeTrees } from "../git/merge.ts";
import type { Mirror } from "../git/mirror.ts";
import type { Prepared } from "../prepare/prepare.ts";

const SUBJECT_LENGTH = 72;

/** What a run's result is built on. Usually that is one commit, but a run can begin with a merge. */
export class StartingPoint {
  private constructor(
    private readonly prepared: Prepared,
    private readonly parents: string[],
    /** What the agent's sandbox opens at. */
    readonly commit: string,
    /** The files in which the merge left conflicts. */
    readonly conflicts: string[],
  ) {}

  static async of(prepared: Prepared): Promise<StartingPoint> {
    const { worker, job, repository, commits } = prepared;
    const { mirror } = repository;
    const { mergeResultIds, mergeTarget, mode } = job.run;
    const others = mergeTarget || mode === "restate" ? [commits.baseCommit] : [];
    for (const id of mergeResultIds) {
      const result = await worker.core.db.result.findUniqueOrThrow({ where: { id } });
      await worker.repositories.restore(repository, result, job.signal);
      if (result.commit) others.push(result.commit);
    }

    const parents = [commits.startCommit];
    const conflicts = new Set<string>();
    let commit = commits.startCommit;
    for (const other of others) {
      if (await mirror.isAncestor(other, commit)) continue;
      const merge = await mergeCommits(mirror, commit, other);
      for (const path of merge.conflicts) conflicts.add(path);
      parents.push(other);
      commit = await mirror.commitTree(merge.tree, parents, "Merge, with any conflicts still marked");
    }
    // What an install did to the manifests is merged in too, but is the agent's change and no parent of its own.
    for (const installed of prepared.packages.newCommits) {
      const merge = await mergeTrees(mirror, `${installed}^`, commit, installed);
      for (const path of merge.conflicts) conflicts.add(path);
      commit = await mirror.commitTree(merge.tree, parents, "Add packages");
    }
    return new StartingPoint(prepared, parents, commit, [...conflicts]);
  }

  get isMerge(): boolean {
    return this.parents.length > 1;
  }

  /** The commits that a result keeps, in place of a new one, if its files are theirs. By tree. */
  async settled(previous: Row.Result | null): Promise<Map<string, string>> {
    const { job, repository, commits } = this.prepared;
    const candidates = [previous?.commit, commits.startCommit, job.run.parent?.commit].map(
      (commit) => commit ?? commits.startCommit,
    );
    const trees = candidates.map((commit) => repository.mirror.resolve(commit, "tree"));
    const [previousTree = "", startTree = "", parentTree] = await Promise.all(trees);
    const settled = new Map(previous?.commit ? [[previousTree, previous.commit]] : []);
    // Drydock's own commit on top, which holds or frees CI, changes no file. The parent's proof still stands then.
    const parent = job.run.mode !== "restate" && parentTree === startTree ? job.run.parent?.commit : undefined;
    if (!this.isMerge) settled.set(startTree, parent ?? commits.startCommit);
    // Work that was undone before it was ever pushed is no change.
    if (!this.isMerge && job.run.parent?.commit && !job.run.task.branch && !job.run.task.sourceCommit)
      settled.set((await repository.mirror.resolve(commits.baseCommit, "tree")) ?? "", commits.baseCommit);
    return settled;
  }

  /** `title` is the agent's own. Without one, the commit is named after the request. */
  async commitTree(tree: string, title: string | null): Promise<string> {
    const { worker, job, repository } = this.prepared;
    const { taskId, task, parent } = job.run;
    const messages = await worker.core.db.message.findMany({ where: { taskId }, orderBy: { id: "asc" } });
    const own = messages.filter(({ id }) => !parent?.commit || id > parent.readUpTo);
    // Restated work that was never pushed becomes one commit, which is still the agent's change.
    const isFirstCommit = job.run.mode === "restate" && !task.branch;
    const [request] = isFirstCommit ? messages : own;
    const subject =
      (job.run.mode === "restate" && !isFirstCommit ? null : title) ?? request?.subject ?? request?.text ?? task.title;
    const coAuthors = new Set((isFirstCommit ? messages : own).flatMap(({ coAuthor }) => coAuthor ?? []));
    return writeCommit(repository.mirror, worker.core.config, {
      tree,
      parents: this.parents,
      subject: disarm(headline(subject, SUBJECT_LENGTH)),
      trailers: Array.from(coAuthors, (coAuthor) => `Co-authored-by: ${coAuthor}`),
    });
  }
}

/** The files of a result that still hold the markers of one of Drydock's merges, which name commits by their ids. */
export async function unresolvedIn(mirror: Mirror, { baseCommit, commit }: Row.Result): Promise<string[]> {
  const args = [
    "diff-tree",
    "-r",
    "-z",
    "--name-only",
    "--diff-filter=AM",
    "-G^(<{7}|>{7}) [0-9a-f]{40}",
    baseCommit,
    commit ?? baseCommit,
  ];
  return (await mirror.git(args)).split("\0").filter(Boolean);
}
