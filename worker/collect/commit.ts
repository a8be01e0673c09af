import { headline } from "../../core/text.ts";
import type { Prepared } from "../prepare/prepare.ts";

const SUBJECT_LENGTH = 72;

export async function commitResult({ worker, job, repository, commits }: Prepared, tree: string): Promise<string> {
  const { taskId, task, parent } = job.run;
  const where = { taskId, id: { gt: parent?.commit ? parent.readUpTo : 0 } };
  const request = await worker.core.db.message.findFirst({ where, orderBy: { id: "asc" } });
  return repository.mirror.commitTree(
    tree,
    [commits.startCommit],
    headline(request?.text ?? task.title, SUBJECT_LENGTH),
  );
}
