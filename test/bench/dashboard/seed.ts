// Stores the tasks of an install that has been in use for a long time, without running any.
import { createHash } from "node:crypto";
import { connectDatabase, type Database, type Row } from "../../../core/database/client.ts";
import { BUILT_IN_ADMIN } from "../../../core/people/actor.ts";
import { proofWith } from "../../../core/tasks/proof.ts";
import { searchWords } from "../../../core/tasks/search.ts";

const BATCH = 500;
const REPOSITORIES = ["storefront", "billing", "mobile-api", "design-system", "search", "docs"];
const VERBS = ["Fix", "Add", "Test", "Speed up", "Document", "Simplify", "Log"];
const THINGS = [
  "retries",
  "pagination",
  "rounding",
  "time zones",
  "validation",
  "caching",
  "timeouts",
  "sorting",
  "errors",
  "limits",
  "permissions",
];
const PLACES = [
  "checkout",
  "invoices",
  "the importer",
  "sign-in",
  "webhooks",
  "the cart",
  "exports",
  "refunds",
  "the search index",
  "uploads",
  "receipts",
  "coupons",
  "the scheduler",
];
const DETAILS = "Keep the public interface as it is, cover the change with a test, and say what you could not check.";
const SUMMARY =
  "I traced the fault to its cause, changed the code there and added a test that fails without it. ".repeat(5);
const PHASES = ["queued", "preparing", "running", "verifying", "publishing"];

export interface Seed {
  tasks: number;
  /** In all. Each task has at least those of its phases. */
  events?: number;
  /** Between one task's submission and the next. */
  gapSeconds?: number;
}

/** Call it once Drydock has started on the database. The tasks are the admin's, and all are at rest. */
export async function seedTasks(databaseUrl: string, { tasks, events = 0, gapSeconds = 600 }: Seed): Promise<void> {
  const db = connectDatabase(databaseUrl);
  try {
    const repositories = await db.repository.createManyAndReturn({
      // Nothing is there, so a task that is retried fails at once.
      data: REPOSITORIES.map((name) => ({ name: `acme/${name}`, kind: "git" as const, cloneUrl: `/nowhere/${name}` })),
    });
    const lastEvent = Math.max(PHASES.length + 1, Math.round(events / tasks));
    const end = Date.now() - 300_000;
    const all = Array.from({ length: tasks }, (_, index) => ({
      ...describe(index, new Date(end - (tasks - 1 - index) * gapSeconds * 1000)),
      repositoryId: repositories[index % repositories.length]?.id ?? "",
      lastEvent,
    }));
    for (let from = 0; from < tasks; from += BATCH) await store(db, all.slice(from, from + BATCH));
    await storeEvents(
      db,
      repositories.map(({ id }) => id),
    );
    // Autovacuum would have done this long ago.
    await db.$executeRaw`VACUUM ANALYZE`;
  } finally {
    await db.$disconnect();
  }
}

/** Of twenty tasks one has failed, two are ready for review, one was cancelled and the others are merged. */
function describe(index: number, createdAt: Date) {
  const pick = (words: string[]) => words[index % words.length];
  const id = createHash("sha256").update(String(index)).digest("hex").slice(0, 16);
  const title = `${pick(VERBS)} ${pick(THINGS)} in ${pick(PLACES)} (T${index + 1})`;
  const kind = index % 20;
  const ending: Partial<Row.Task> =
    kind === 0
      ? {
          status: "failed",
          causeCode: "step_limit",
          cause: "The agent reached its limit of steps. Send a message to go on.",
        }
      : kind === 1
        ? { status: "cancelled" }
        : {
            status: "completed",
            branch: `drydock/${title.toLowerCase().replace(/\W+/g, "-")}${id.slice(0, 8)}`,
            pushedHead: id.padEnd(40, "0"),
            pullNumber: index + 1,
            pullRequestUrl: `http://127.0.0.1:1/pull/${index + 1}`,
            pullState: kind < 4 ? "open" : "merged",
          };
  return {
    id,
    title,
    words: searchWords(title, DETAILS),
    userId: BUILT_IN_ADMIN.id,
    attempts: 1,
    model: "compatible/scripted",
    steps: 5 + (index % 40),
    cost: (7 + ((index * 37) % 180)) / 100,
    createdAt,
    startedAt: createdAt,
    endedAt: new Date(createdAt.getTime() + (45 + ((index * 53) % 240)) * 1000),
    ...ending,
  };
}

async function store(db: Database, tasks: (ReturnType<typeof describe> & { repositoryId: string })[]): Promise<void> {
  await db.task.createMany({ data: tasks });
  await db.message.createMany({ data: tasks.map(({ id, title }) => ({ taskId: id, text: `${title}\n\n${DETAILS}` })) });
  const runs = await db.run.createManyAndReturn({
    data: tasks.map(({ id }) => ({ taskId: id })),
    select: { id: true },
  });
  const attempts = await db.attempt.createManyAndReturn({
    data: runs.map(({ id }, index) => ({ runId: id, number: 1, status: tasks[index]?.status })),
    select: { id: true },
  });
  const results = tasks.flatMap(({ id, pushedHead: commit, steps }, index): Row.Prisma.ResultCreateManyInput[] => {
    if (!commit) return [];
    const proof = proofWith({ verdict: "passed", commit, exitCode: 0, fixed: [{ name: "handles the edge case" }] });
    return [
      {
        id,
        attemptId: attempts[index]?.id ?? 0,
        baseCommit: "0".repeat(40),
        commit,
        changed: true,
        pushed: true,
        summary: SUMMARY,
        installedJson: "[]",
        remarksJson: "[]",
        proofJson: JSON.stringify(proof),
        fileCount: 2,
        additions: steps * 3,
        deletions: steps % 17,
        transcriptLength: 0,
        readUpTo: 0,
        repairRounds: 0,
      },
    ];
  });
  await db.result.createMany({ data: results });
  await db.$executeRaw`UPDATE "Task" SET "resultId" = id WHERE id = ANY(${results.map(({ id }) => id)}::text[])`;
}

/** Three phases open each task's events and three close them, spread evenly over its time. Text lies between. */
async function storeEvents(db: Database, repositoryIds: string[]): Promise<void> {
  await db.$executeRaw`
    INSERT INTO "Event" ("taskId", seq, at, json)
    SELECT id, seq, "createdAt" + ("endedAt" - "createdAt") * (seq - 1) / ("lastEvent" - 1), COALESCE(
      '{"type":"status","status":"' || (${PHASES}::text[] || status::text)[
        CASE WHEN seq <= 3 THEN seq WHEN seq > "lastEvent" - 3 THEN 6 - ("lastEvent" - seq) END
      ] || '","error":null}',
      '{"type":"text","text":"Reading the code around the fault. "}'
    )
    FROM "Task", generate_series(1, "lastEvent") AS seq WHERE "repositoryId" = ANY(${repositoryIds}::text[])`;
}
