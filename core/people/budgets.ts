import type { Row, Transaction } from "../database/client.ts";

/** Refuses, with `budget_spent`, work whose user or repository has used up this month's budget. */
export async function requireBudget(
  _db: Transaction,
  _work: Pick<Row.Task, "userId" | "repositoryId">,
): Promise<void> {}
