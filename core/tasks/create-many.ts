import type { Core } from "../core.ts";
import type { Row, Transaction } from "../database/client.ts";
import { storable } from "../text.ts";
import { TaskChange } from "./change.ts";
import { type Creation, newRow } from "./submit.ts";

/**
 * What `createTask` does for a plain prompt, for many tasks in one transaction and in a fifth of the queries.
 * Budgets are the caller's to check. A task whose idempotency key is taken is not made again.
 */
export async function createTasks(core: Core, userId: string, creations: Creation[]): Promise<void> {
  const wanted = creations.map((creation) => ({
    row: { ...newRow(userId, creation), mode: creation.plan?.mode },
    text: creation.message.text,
  }));
  const prompts = new Map(wanted.map(({ row, text }) => [row.id, text]));
  const insert = (tx: Transaction): Promise<Row.Task[]> =>
    tx.task.createManyAndReturn({ data: wanted.map(({ row }) => row), skipDuplicates: true });

  await TaskChange.runAll(core, insert, async (changes, tx) => {
    const tasks = changes.map(({ task }) => ({ ...task, prompt: prompts.get(task.id) ?? "" }));
    await tx.message.createMany({ data: tasks.map(({ id, prompt }) => ({ taskId: id, text: storable(prompt) })) });
    const runs = await tx.run.createManyAndReturn({ data: tasks.map(({ id, mode }) => ({ taskId: id, mode })) });
    const runOf = (taskId: string): number => runs.find((run) => run.taskId === taskId)?.id ?? 0;
    const attempts = await tx.attempt.createManyAndReturn({
      data: tasks.flatMap(({ id, attempts: length }) =>
        Array.from({ length }, (_, index) => ({ runId: runOf(id), number: index + 1 })),
      ),
    });
    for (const change of changes) {
      const runId = runOf(change.task.id);
      const attemptIds = attempts.filter((attempt) => attempt.runId === runId).map(({ id }) => id);
      change.emit({ type: "message", text: prompts.get(change.task.id) ?? "" });
      change.emit({ type: "status", status: "queued", error: null });
      await change.addJobs("attempt", runId, attemptIds);
    }
  });
}
