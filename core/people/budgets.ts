// Monthly budgets for each user and repository. A month is a calendar month in UTC.
import { LRUCache } from "lru-cache";
import { type BudgetScope, EVERY, type Ledger } from "../../protocol/people.ts";
import type { Row, Transaction } from "../database/client.ts";
import { Failure } from "../failure.ts";

const COLUMNS = { user: "userId", repository: "repositoryId" } as const;

/** Budgets are checked before each model call, and most installs have none. Other processes see a change this late. */
const cache = new LRUCache<"all", Row.Budget[]>({ max: 1, ttl: 5000 });

type Work = Pick<Row.Task, "userId" | "repositoryId">;

/** Refuses, with `budget_spent`, work whose user or repository has used up this month's budget. Says if there is one. */
export async function requireBudget(db: Transaction, work: Work): Promise<boolean> {
  const budgets = cache.get("all") ?? (await readBudgets(db));
  let hasBudget = false;
  for (const scope of ["user", "repository"] as const) {
    const id = work[COLUMNS[scope]];
    const budget = budgetOf(budgets, scope, id) ?? budgetOf(budgets, scope, EVERY);
    if (budget === null) continue;
    hasBudget = true;
    const where = { day: { gte: monthStart() }, [COLUMNS[scope]]: id };
    const { _sum } = await db.dailyUsage.aggregate({ where, _sum: { cost: true } });
    if ((_sum.cost ?? 0) < budget) continue;
    // No figures: this is also said on GitHub, where anyone may read it.
    const [subject] = await subjects(db, scope, id);
    throw new Failure(
      "budget_spent",
      `The monthly budget of ${subject?.name} is used up. An admin can raise it in Settings, or it starts anew on the 1st (UTC).`,
    );
  }
  return hasBudget;
}

/** Those who spent most come first. */
export async function readLedger(db: Transaction, scope: BudgetScope): Promise<Ledger> {
  const column = COLUMNS[scope];
  const [budgets, all, sums] = await Promise.all([
    readBudgets(db),
    subjects(db, scope),
    db.dailyUsage.groupBy({ by: [column], where: { day: { gte: monthStart() } }, _sum: { cost: true } }),
  ]);
  const spent = new Map(sums.map((sum) => [sum[column], sum._sum.cost]));
  const items = all.map(({ id, name }) => ({
    id,
    name,
    spent: spent.get(id) ?? 0,
    budget: budgetOf(budgets, scope, id),
  }));
  return {
    usual: budgetOf(budgets, scope, EVERY),
    items: items.sort((a, b) => b.spent - a.spent || a.name.localeCompare(b.name)),
  };
}

/** Returns the name of whom it is for. */
export async function setBudget(
  db: Transaction,
  scope: BudgetScope,
  subjectId: string,
  dollars: number | null,
): Promise<string> {
  const [subject] = subjectId === EVERY ? [{ name: `each ${scope}` }] : await subjects(db, scope, subjectId);
  if (!subject) throw new Failure("not_found", `There is no ${scope} ${subjectId}.`);
  const key = { scope, subjectId };
  if (dollars === null) await db.budget.deleteMany({ where: key });
  else await db.budget.upsert({ where: { scope_subjectId: key }, create: { ...key, dollars }, update: { dollars } });
  cache.clear();
  return subject.name;
}

async function readBudgets(db: Transaction): Promise<Row.Budget[]> {
  const budgets = await db.budget.findMany();
  cache.set("all", budgets);
  return budgets;
}

function budgetOf(budgets: Row.Budget[], scope: BudgetScope, id: string): number | null {
  return budgets.find((budget) => budget.scope === scope && budget.subjectId === id)?.dollars ?? null;
}

async function subjects(db: Transaction, scope: BudgetScope, id?: string): Promise<{ id: string; name: string }[]> {
  if (scope === "repository") return db.repository.findMany({ where: { id }, select: { id: true, name: true } });
  return (await db.user.findMany({ where: { id } })).map((user) => ({ id: user.id, name: user.login }));
}

function monthStart(): Date {
  const now = new Date();
  return new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth()));
}
