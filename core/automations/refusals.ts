import type { Row, Transaction } from "../database/client.ts";
import { addRefusal } from "../notifications/outbox.ts";
import { storable } from "../text.ts";

/**
 * Notes why a repository gets no task. Nobody watches an automation run, so for one that is news too,
 * unless its last try there was refused in the same words.
 */
export async function refuse(
  tx: Transaction,
  { id: batchId, number, automationId, title }: Row.Batch,
  { id: repositoryId, name: repo }: Pick<Row.Repository, "id" | "name">,
  why: string,
): Promise<void> {
  const reason = storable(why);
  const { count } = await tx.batchItem.updateMany({
    where: { batchId, repositoryId, outcome: "pending" },
    data: { outcome: "failed", reason },
  });
  if (!count || !automationId) return;
  const last = await tx.batchItem.findFirst({
    where: { repositoryId, outcome: { not: "skipped" }, batch: { automationId, number: { lt: number } } },
    orderBy: { batch: { number: "desc" } },
  });
  if (last?.reason !== reason)
    await addRefusal(tx, repositoryId, { automationId, batchId, title, repo, error: reason });
}
