import { isAtRest } from "../../protocol/task.ts";
import type { Row, Transaction } from "../database/client.ts";
import { addWrite } from "../github/outbox.ts";

/** Makes sure that a status comment in `thread` follows the task. A `fresh` one takes the place of any earlier. */
export async function openReport(tx: Transaction, task: Row.Task, thread: number, fresh: boolean): Promise<void> {
  const { id: messageId } = await latestMessage(tx, task.id);
  const where = { taskId: task.id, thread, closed: false };
  const [kept] = await tx.report.updateManyAndReturn({
    where,
    data: fresh ? { closed: true } : { messageId, runId: null },
  });
  const report = kept && !fresh ? kept : await tx.report.create({ data: { taskId: task.id, thread, messageId } });
  await addWrite(tx, { type: "report", reportId: report.id });
}

/** Brings the task's status comments up to date. */
export async function refreshReports(tx: Transaction, task: Row.Task): Promise<void> {
  if (task.thread === null && task.pullNumber === null) return;
  for (const { id } of await tx.report.findMany({ where: { taskId: task.id, closed: false } })) {
    await addWrite(tx, { type: "report", reportId: id }, isAtRest(task.status) ? "usual" : "progress");
  }
}

/** Gives its last word to each comment whose request this run has read, and answers its review threads. */
export async function closeReports(tx: Transaction, task: Row.Task, run: Row.Run, result: Row.Result): Promise<void> {
  if (task.thread === null && task.pullNumber === null) return;
  await addWrite(tx, { type: "replies", runId: run.id });
  const where = { taskId: task.id, closed: false, messageId: { lte: result.readUpTo } };
  // While CI is held the comment says so, and must change once more when it is let run.
  for (const { id } of await tx.report.updateManyAndReturn({ where, data: { runId: run.id, closed: !task.ciHeld } })) {
    await addWrite(tx, { type: "report", reportId: id });
  }
}

export function latestMessage(tx: Transaction, taskId: string): Promise<Row.Message> {
  return tx.message.findFirstOrThrow({ where: { taskId }, orderBy: { id: "desc" } });
}
