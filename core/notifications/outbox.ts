// News is stored with the change that it tells of, once for each destination that wants it.
import { NotifiedStatus } from "../../protocol/api/notifications.ts";
import type { Row, Transaction } from "../database/client.ts";

/** A run of an automation that could start no task in a repository. */
export interface RefusedRun {
  automationId: string;
  batchId: string;
  title: string;
  repo: string;
  error: string;
}

type News = Pick<Row.Notification, "repositoryId" | "status"> &
  Partial<Pick<Row.Notification, "taskId" | "refusalJson">>;

/** News of a task that is archived, or has moved on, by the time its turn comes is never sent. */
export async function addNotifications(tx: Transaction, task: Row.Task): Promise<void> {
  const { id: taskId, repositoryId, status, archived, endedAt } = task;
  if (archived || !endedAt || !NotifiedStatus.options.some((notified) => notified === status)) return;
  await store(tx, { taskId, repositoryId, status }, endedAt);
}

/** It counts as a task that failed. */
export function addRefusal(tx: Transaction, repositoryId: string, run: RefusedRun): Promise<void> {
  return store(tx, { refusalJson: JSON.stringify(run), repositoryId, status: "failed" }, new Date());
}

async function store(tx: Transaction, news: News, at: Date): Promise<void> {
  const { repositoryId, status, taskId = null, refusalJson = null } = news;
  // The lock keeps a destination that is removed just now from failing the change.
  await tx.$executeRaw`
    INSERT INTO "Notification" (id, "destinationId", "repositoryId", status, "taskId", "refusalJson", at)
    SELECT gen_random_uuid(), id, ${repositoryId}, ${status}::"Status", ${taskId}, ${refusalJson}, ${at} FROM "Destination"
    WHERE ${status}::"Status" = ANY(statuses)
      AND (cardinality("repositoryIds") = 0 OR ${repositoryId} = ANY("repositoryIds"))
    FOR KEY SHARE
    ON CONFLICT ("destinationId", "taskId") DO UPDATE SET id = excluded.id, status = excluded.status, at = excluded.at, tries = 0`;
}
