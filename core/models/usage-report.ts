import { MAX_SPENDERS, type Outcomes, type Period, type Spending, type UsageReport } from "../../protocol/usage.ts";
import type { Database } from "../database/client.ts";

const DAY_MS = 86_400_000;

const IDLE: Period = {
  ...{ steps: 0, inputTokens: 0, cachedTokens: 0, outputTokens: 0, cost: 0, unpricedCalls: 0 },
  ...{ tasks: 0, completed: 0, failed: 0, cancelled: 0, merged: 0, closed: 0, medianStartMs: null, slowStartMs: null },
};

/** `day` is null for the whole time. */
type Dated<Figures> = Figures & { day: string | null };
type SpendingRow = Dated<Spending> & Record<"model" | "repository" | "login", string | null>;

/** Covers the last `days` days in UTC, and only these repositories, if any are given. */
export async function reportUsage(db: Database, days: number, repositoryIds?: string[]): Promise<UsageReport> {
  const now = Date.now();
  const dates = Array.from({ length: days }, (_, index) =>
    new Date(now - (days - 1 - index) * DAY_MS).toISOString().slice(0, 10),
  );
  const scope = [dates[0] as string, repositoryIds ?? null] as const;
  const [spending, outcomes] = await Promise.all([spendingSince(db, ...scope), outcomesSince(db, ...scope)]);

  const overall = spending.filter(({ model, repository, login }) => (model ?? repository ?? login) === null);
  const periodOf = (day: string | null): Period => ({
    ...IDLE,
    ...overall.find((row) => row.day === day),
    ...outcomes.find((row) => row.day === day),
  });
  const spenders = (key: "model" | "repository" | "login"): UsageReport["models"] =>
    spending.flatMap((row) => (row[key] === null ? [] : { ...row, name: row[key] })).slice(0, MAX_SPENDERS);
  return {
    total: periodOf(null),
    days: dates.map((day) => ({ ...periodOf(day), day })),
    models: spenders("model"),
    repositories: spenders("repository"),
    users: spenders("login"),
  };
}

function spendingSince(db: Database, first: string, repositoryIds: string[] | null): Promise<SpendingRow[]> {
  return db.$queryRaw`
    SELECT day::text, model, repository, login,
      sum(steps)::float AS steps, sum("inputTokens") AS "inputTokens", sum("cachedTokens") AS "cachedTokens",
      sum("outputTokens") AS "outputTokens", sum(cost) AS cost, sum("unpricedCalls")::float AS "unpricedCalls"
    FROM (
      SELECT usage.*, COALESCE(r.name, '(removed)') AS repository, COALESCE(u.login, '(removed)') AS login
      FROM "DailyUsage" usage
      LEFT JOIN "Repository" r ON r.id = "repositoryId"
      LEFT JOIN "User" u ON u.id = "userId"
      WHERE day >= ${first}::date AND (${repositoryIds}::text[] IS NULL OR "repositoryId" = ANY(${repositoryIds}))
    ) named
    GROUP BY GROUPING SETS ((), day, model, repository, login)
    HAVING count(*) > 0
    ORDER BY cost DESC, "inputTokens" DESC`;
}

function outcomesSince(db: Database, first: string, repositoryIds: string[] | null): Promise<Dated<Outcomes>[]> {
  return db.$queryRaw`
    SELECT day::text, count(*)::int AS tasks,
      count(*) FILTER (WHERE status = 'completed')::int AS completed,
      count(*) FILTER (WHERE status = 'failed')::int AS failed,
      count(*) FILTER (WHERE status = 'cancelled')::int AS cancelled,
      count(*) FILTER (WHERE "pullState" = 'merged')::int AS merged,
      count(*) FILTER (WHERE "pullState" = 'closed')::int AS closed,
      percentile_disc(0.5) WITHIN GROUP (ORDER BY "startMs") AS "medianStartMs",
      percentile_disc(0.95) WITHIN GROUP (ORDER BY "startMs") AS "slowStartMs"
    FROM (
      SELECT "createdAt"::date AS day, status, "pullState", "startMs" FROM "Task"
      WHERE "createdAt" >= ${first}::date::timestamptz
        AND (${repositoryIds}::text[] IS NULL OR "repositoryId" = ANY(${repositoryIds}))
    ) submitted
    GROUP BY ROLLUP (day)`;
}
