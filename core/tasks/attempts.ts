import type { Attempt, DiffSize } from "../../protocol/task.ts";
import type { Row, Transaction } from "../database/client.ts";
import { noSuchTask } from "./change.ts";
import { proofOf } from "./proof.ts";
import { type Candidate, rank, reasonForRank } from "./ranking.ts";

/** The attempts of the latest run that had an agent. Runs that only restate a result come after it. */
export async function latestAttempts(db: Transaction, taskId: string): Promise<Candidate[]> {
  const run = await db.run.findFirst({
    where: { taskId, mode: { not: "restate" } },
    orderBy: { id: "desc" },
    include: { attempts: { include: { result: true } } },
  });
  return run?.attempts ?? [];
}

export async function listAttempts(db: Transaction, taskId: string): Promise<Attempt[]> {
  const [task, attempts] = await Promise.all([
    db.task.findUnique({
      where: { id: taskId },
      include: { runs: { where: { mode: "restate" }, orderBy: { id: "desc" } } },
    }),
    latestAttempts(db, taskId),
  ]);
  if (!task) throw noSuchTask(taskId);
  const sources = [task.resultId, ...task.runs.map(({ parentId }) => parentId)];
  const chosenId = sources.find((id) => attempts.some(({ result }) => result?.id === id));

  return rank(attempts).map((attempt, index, ranked) => {
    const { number, model, status, error, result } = attempt;
    const next = ranked[index + 1];
    return {
      number,
      model,
      status,
      error,
      chosen: result !== null && result.id === chosenId,
      reason: next ? reasonForRank(attempt, next) : null,
      result: result && {
        commit: result.commit,
        title: result.title,
        summary: result.summary,
        proof: proofOf(result),
        diff: diffSizeOf(result),
      },
    };
  });
}

export function diffSizeOf({ fileCount, additions, deletions }: Row.Result): DiffSize {
  return { files: fileCount, additions, deletions };
}
