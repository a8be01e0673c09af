import type { Row } from "../../core/database/client.ts";
import { writeArtifact } from "../../core/tasks/artifacts.ts";
import { diffSizeOf } from "../../core/tasks/attempts.ts";
import { shorten, storable } from "../../core/text.ts";
import type { Remarks } from "../../protocol/remarks.ts";
import type { Prepared } from "../prepare/prepare.ts";
import type { Conversation } from "../run/conversation.ts";
import { pathJudge } from "../run/rules/paths.ts";
import type { Changes } from "./collect.ts";
import { gatherForReview, storeForReview } from "./for-review.ts";
import type { Leftovers } from "./leftovers.ts";

const MAX_SUMMARY_LENGTH = 100_000;

export interface Work extends Changes, Leftovers {
  title: string | null;
  summary: string;
  remarks: Remarks;
}

export interface Checkpoint {
  conversation: Conversation;
  repairRounds: number;
  previous: Row.Result | null;
  /** The agent is still at work, so this is not news yet. */
  interim: boolean;
}

/** Stores an attempt's work in place of what it stored before. From here on it outlives the sandbox and the mirror. */
export async function storeResult(
  { worker, job, repository, commits, packages, environment }: Prepared,
  work: Work,
  { conversation, repairRounds, previous, interim }: Checkpoint,
): Promise<Row.Result> {
  const { commit, diff } = work;
  const { parent, mode } = job.run;
  // A commit that has been tested need not be tested again.
  const tested = [previous, parent].find((result) => commit && result?.commit === commit && result.proofJson);
  const isUnchanged = commit === commits.startCommit || commit === parent?.commit;
  const startIsPushed = mode === "restate" ? commit === commits.startCommit : !parent?.commit || parent.pushed;
  const finishesParent = mode === "code" && parent?.changed === true && !parent.summary && !parent.pushed;
  const judge = pathJudge(environment.rules.paths);
  const forReview = await gatherForReview(repository.mirror, work, parent);

  // A reply may come while a checkpoint is being written. Only what the journal writes first can be counted on.
  const [transcriptLength, readUpTo] = [conversation.entries.length, conversation.readUpTo];
  const stored = await job.change(async (change) => {
    const { tx } = change;
    const testLog = tested ? await tx.chunk.findMany({ where: { resultId: tested.id, artifact: "testLog" } }) : [];
    if (previous) await tx.result.delete({ where: { id: previous.id }, select: { id: true } });
    const result = await tx.result.create({
      data: {
        attemptId: job.attempt?.id ?? 0,
        baseCommit: commits.baseCommit,
        commit,
        changed: commit !== null && (!isUnchanged || finishesParent),
        pushed: isUnchanged && startIsPushed,
        title: work.title,
        summary: storable(shorten(work.summary, MAX_SUMMARY_LENGTH)),
        remarksJson: JSON.stringify(work.remarks),
        installedJson: JSON.stringify(packages.installed),
        proofJson: tested?.proofJson,
        warnings: work.warnings.map(storable),
        leftOut: work.leftOut.map(storable),
        lfsIds: work.lfs.map(({ oid }) => oid),
        lfsSizes: work.lfs.map(({ content }) => content.length),
        fileCount: diff.files.length,
        additions: diff.files.reduce((sum, file) => sum + file.additions, 0),
        deletions: diff.files.reduce((sum, file) => sum + file.deletions, 0),
        transcriptLength,
        interim,
        guarded: diff.files
          .flatMap(({ path, oldPath }) => (oldPath ? [path, oldPath] : path))
          .filter((path) => judge(path) === "ask"),
        readUpTo,
        repairRounds,
      },
    });
    const resultId = result.id;
    await storeForReview(tx, resultId, forReview);
    if (testLog.length) await tx.chunk.createMany({ data: testLog.map((chunk) => ({ ...chunk, resultId })) });
    await writeArtifact(tx, resultId, "bundle", work.bundle);
    await writeArtifact(tx, resultId, "lfs", Buffer.concat(work.lfs.map(({ content }) => content)));
    await writeArtifact(tx, resultId, "leftOut", work.leftOutPatch);

    // With one attempt there is nothing to choose, so its diff can be read while the tests run.
    if (job.run.attempts.length === 1) await change.update({ resultId });
    if (interim) return result;
    if (commit) job.journal.event({ type: "result", commit, diff: diffSizeOf(result) });
    for (const warning of result.warnings) job.journal.notice("warning", warning);
    return result;
  });
  if (!interim) worker.conflicts.touch(job.run.task.repositoryId);
  return stored;
}
