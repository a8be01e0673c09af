import { NotifiedStatus } from "../../protocol/api/notifications.ts";
import type { Row, Transaction } from "../database/client.ts";

/**
 * Stores the news that a task has come to rest, with the change itself, for each destination that wants it.
 * News of a task that is archived, or has moved on, by the time its turn comes is never sent.
 */
export async function addNotifications(tx: Transaction, task: Row.Task): Promise<void> {
  if (task.archived || !NotifiedStatus.options.some((status) => status === task.status)) return;
  // The lock keeps a destination that is removed just now from failing the task's change.
  await tx.$executeRaw`
    INSERT INTO "Notification" (id, "destinationId", "taskId", at)
    SELECT gen_random_uuid(), id, ${task.id}, ${task.endedAt} FROM "Destination"
    WHERE ${task.status}::"Status" = ANY(statuses)
      AND (cardinality("repositoryIds") = 0 OR ${task.repositoryId} = ANY("repositoryIds"))
    FOR KEY SHARE
    ON CONFLICT ("destinationId", "taskId") DO UPDATE SET id = excluded.id, at = excluded.at, tries = 0`;
}
